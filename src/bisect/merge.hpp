// A job that searches several of a config's benchmarks, one after the other.
#pragma once

#include <cstddef>

#include "job/settings.hpp"
#include "results/report.hpp"

namespace regress {

// Cuts a budget that the user gave down to one of `parts` equal parts of what is left after `spent`.
void allot_budget(Settings& settings, const Report& spent, std::size_t parts);

// Both are of the same ends.
BisectReport merged(BisectReport first, BisectReport second);

}  // namespace regress
