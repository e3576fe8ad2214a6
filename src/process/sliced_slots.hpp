#pragma once

#include <array>
#include <functional>

#include "process/executor.hpp"
#include "process/launch.hpp"

namespace regress::process {

struct Slicing {
    std::function<bool()> coin;  // decides who goes first in each round but the first
    double patience = 1;  // seconds that one may wait in its turn, before the other gets to run after all
    // Both stand still for half of the time, which shows up whatever goes by the wall clock.
    bool leaves_gaps = false;
};

// Runs both commands to their ends in turns of a few milliseconds, so that they meet the same machine. A
// command's wall time is the sum of its turns. Of the options for `launch_run`, only the substitutes apply.
std::array<Outcome, 2> launch_sliced(const std::array<const Command*, 2>& commands,
                                     const std::array<const LaunchOptions*, 2>& options,
                                     const Slicing& slicing);

// Calls work(0) and work(1) at once, each with a slot on this machine. A command that one of them launches
// waits for the other's, and the two then take turns. Once the other's work is done, it runs alone.
void run_in_slices(const Slicing& slicing, const std::function<void(std::size_t, Slot&)>& work);

}  // namespace regress::process
