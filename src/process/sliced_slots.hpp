#pragma once

#include <functional>

#include "process/executor.hpp"
#include "process/sliced_launch.hpp"

namespace regress::process {

// Calls work(0) and work(1) at once, each with a slot on this machine. A command that one of them launches
// waits for the other's, and the two then take turns. Once the other's work is done, it runs alone.
void run_in_slices(const Slicing& slicing, const std::function<void(std::size_t, Slot&)>& work);

}  // namespace regress::process
