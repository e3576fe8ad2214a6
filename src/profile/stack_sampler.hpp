#pragma once

#include <memory>

#include "profile/tracer.hpp"

namespace regress::profile {

// Shares out a run's time among the stacks of its threads. A thread that runs is charged its own time,
// without what it spent queued for a CPU. Waiting counts only while no thread runs, and for one thread:
// otherwise every idle thread and every parent would grow with the run. `interval` is in seconds.
std::unique_ptr<Observer> stack_sampler(double interval, bool is_server);

}  // namespace regress::profile
