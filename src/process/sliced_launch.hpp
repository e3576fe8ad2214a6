#pragma once

#include <array>
#include <functional>

#include "process/launch.hpp"

namespace regress::process {

struct Slicing {
    std::function<bool()> coin;  // decides who goes first in each round but the first
    double patience = 1;  // seconds that one may wait in its turn, before the other gets to run after all
    bool leaves_gaps =
        false;  // both stand still for half of the time, which shows up whatever goes by the wall clock
};

// Runs both commands to their ends in turns of a few milliseconds, so that they meet the same machine. A
// command's wall time is the sum of its turns. Of the options for `launch_run`, only the substitutes apply.
std::array<Outcome, 2> launch_sliced(const std::array<const Command*, 2>& commands,
                                     const std::array<const LaunchOptions*, 2>& options,
                                     const Slicing& slicing);

}  // namespace regress::process
