#pragma once

#include "process/launch.hpp"

namespace regress::process {

// One run of a benchmark with all that its options put around it: the side's server, the preparation, the
// counts, and the trace of its files. The server lives on for further runs, unless this one was traced or
// failed. A command without words ends it, and gives its peak memory.
Outcome launch_run(const Command& command, const LaunchOptions& options);

// Whether following its system calls showed too little, or may have changed what the command did.
bool is_spoilt(const trace::FileTrace& files, const Outcome& outcome);

// Ends the server, and what preparations have left running. Gives the server's peak memory.
double end_helpers();

}  // namespace regress::process
