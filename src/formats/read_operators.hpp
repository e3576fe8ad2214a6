// A trace by PyTorch's profiler, as one timeline of the host and its devices.
#pragma once

#include "formats/trace_events.hpp"
#include "results/operator_trace.hpp"

namespace regress::formats {

bool is_of_pytorch(const std::vector<Track>& tracks);

// The events' times count from `origin`, in seconds since 1970.
OperatorTrace read_operators(const std::vector<Track>& tracks, double origin = 0);

// The same from a file's bytes. Throws UsageError.
OperatorTrace read_operators(std::string bytes, const std::string& file);

}  // namespace regress::formats
