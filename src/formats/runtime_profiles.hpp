// What the profilers of Node.js and the JVM write. Each throws UsageError.
#pragma once

#include "formats/json_document.hpp"
#include "results/timed_profile.hpp"

namespace regress::formats {

// V8's .cpuprofile. Its times count from the member "origin", if someone has added that in microseconds.
TimedProfile read_cpu_profile(const JsonValue& json);

inline constexpr std::string_view flight_recording_magic{"FLR\0", 4};

// Java Flight Recorder's .jfr. A frame's file is its package's folder and its class, and its line the one
// that ran. A wait that the JVM has timed has no amount.
TimedProfile read_flight_recording(std::string_view bytes, const std::string& file);

}  // namespace regress::formats
