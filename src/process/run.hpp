#pragma once

#include "process/launch.hpp"

namespace regress::process {

// One run of a benchmark with all that its options put around it: the side's server, the preparation, the
// counts, and the trace of its files.
Outcome launch_run(const Command& command, const LaunchOptions& options);

// Ends the servers, and what preparations have left running.
void end_helpers();

}  // namespace regress::process
