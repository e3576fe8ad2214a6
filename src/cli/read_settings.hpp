#pragma once

#include "cli/arguments.hpp"
#include "job/settings.hpp"

namespace regress {

// A value that makes no sense is a UsageError that names its option. Without --seed, one is drawn.
Settings read_settings(const Arguments& arguments);

}  // namespace regress
