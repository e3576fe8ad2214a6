#pragma once

#include "process/launch.hpp"

namespace regress::process {

// One run of a benchmark with all that its options put around it: the side's server, the preparation, the
// counts, and the trace of its files. What the preparation leaves running ends with the run.
Outcome launch_run(const Command& command, const LaunchOptions& options);

}  // namespace regress::process
