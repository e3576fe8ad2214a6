// The values that --extract takes from a command's output.
#pragma once

#include <vector>

#include "settings/option_set.hpp"
#include "settings/specs.hpp"

namespace regress::settings {

// One is called "value". Several have the names of their groups, or else numbers.
std::vector<ExtractSpec> read_extracts(const OptionSet& options);

}  // namespace regress::settings
