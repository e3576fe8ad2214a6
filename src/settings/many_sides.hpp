#pragma once

#include <vector>

#include "settings/option_set.hpp"

namespace regress::settings {

// An option given three times or more names as many sides. This gives the options for the first against each
// of the others, or else the options as they are.
std::vector<OptionSet> each_against_the_first(const OptionSet& options);

}  // namespace regress::settings
