#pragma once

#include "settings/specs.hpp"

namespace regress::settings {

// Gives each side its place, and moves its build there. Refuses what needs both sides in one place.
void read_venues(const OptionSet& options, BenchmarkSpec& spec);

}  // namespace regress::settings
