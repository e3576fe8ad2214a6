#pragma once

#include <memory>

#include "profile/tracer.hpp"

namespace regress::profile {

// Shares out the peak of resident memory, in the largest process, among the stacks that asked the system for
// those pages. It needs nothing of the allocator. Memory that one function has freed and the allocator has
// kept stays with that function, even once another uses it. A server's peak is the sum of its processes'.
std::unique_ptr<Observer> memory_tracker(bool is_server);

}  // namespace regress::profile
