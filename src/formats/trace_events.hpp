// The timed events of a Chrome trace.
#pragma once

#include <optional>

#include "formats/json_document.hpp"
#include "results/profile.hpp"

namespace regress::formats {

struct TraceEvent {
    double start = 0;  // in microseconds
    double end = 0;
    std::string name;
    std::string category;
    std::optional<double> correlation;  // which a launch shares with the work that it starts on a device
};

// Those of one thread or stream. An event comes before those that it encloses.
using Track = std::vector<TraceEvent>;

std::vector<Track> tracks_in(const JsonValue& trace);

// Whether an event still lies within the one before, which ends then. Rounding lets an event start just
// before the one that it follows has ended.
inline bool lies_before(const TraceEvent& event, double end) {
    return (event.start + event.end) / 2 < end;
}

// Without what varies from run to run.
Frame frame_of(const TraceEvent& event);

}  // namespace regress::formats
