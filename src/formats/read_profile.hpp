// Profiles that other profilers write.
#pragma once

#include <string>

#include "formats/source_text.hpp"
#include "results/profile.hpp"

namespace regress::formats {

// Folded stacks, a Chrome trace, V8's profile or a flight recording. Throws UsageError for anything else, and
// for one without any time in it.
Profile read_profile(std::string bytes, const std::string& file);

}  // namespace regress::formats
