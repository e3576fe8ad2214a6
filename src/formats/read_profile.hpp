// Profiles that other profilers write.
#pragma once

#include <string>

#include "formats/source_text.hpp"
#include "results/profile.hpp"

namespace regress::formats {

// Folded stacks or a Chrome trace. Throws UsageError for anything else, and for one without any time in it.
Profile read_profile(std::string bytes, const std::string& file);

}  // namespace regress::formats
