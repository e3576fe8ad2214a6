// Options come in layers: the top of a config, its table for the command, a benchmark, and the flags.
#pragma once

#include "settings/option_set.hpp"

namespace regress::settings {

// The upper layer's options replace the lower's. Those that assign to names, such as --env, do so name by
// name.
void lay_over(const OptionSet& upper, OptionSet& lower);

// Removes each NAME=VALUE whose name starts one of `named`.
void drop_assignments(const std::vector<std::string>& named, std::vector<std::string>& from);

}  // namespace regress::settings
