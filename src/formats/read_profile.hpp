// Profiles that other profilers write.
#pragma once

#include <string>

#include "formats/json_document.hpp"
#include "formats/source_text.hpp"
#include "results/profile.hpp"

namespace regress::formats {

// Folded stacks or a Chrome trace. Throws UsageError for anything else, and for one without any time in it.
Profile read_profile(std::string bytes, const std::string& file);

// A line for each stack: its frames, parted by semicolons, and then a count.
Profile read_folded_stacks(const SourceText& source);

// Each event's own time, on the stack of the events that enclose it on its thread or stream.
Profile read_chrome_trace(const JsonValue& json);

}  // namespace regress::formats
