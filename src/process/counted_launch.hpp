#pragma once

#include "process/launch.hpp"

namespace regress::process {

// `launch`, with the counts that the options ask for. Without hardware counters cachegrind counts the
// instructions.
Outcome launch_counted(const Command& command, const LaunchOptions& options);

// Why this machine cannot count that, and what to do. Empty if it can.
std::string obstacle_to(Counting counting);

}  // namespace regress::process
