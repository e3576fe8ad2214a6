#pragma once

namespace regress::process {

// From now on SIGINT, SIGTERM and SIGHUP only ask us to stop, so that there is time to report and clean up.
// Calling it again does nothing.
void catch_signals();

// For work that has nothing to clean up, and may wait for input: those signals end us at once again.
void obey_signals();

// The signal that asked us to stop, or 0.
int stop_signal();

void throw_if_interrupted();

// Becomes readable when a child ends or we are asked to stop.
int signal_descriptor();

// Makes that descriptor unreadable until the next signal.
void acknowledge_signals();

}  // namespace regress::process
