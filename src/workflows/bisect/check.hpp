#pragma once

#include <string>
#include <vector>

#include "plan/sides.hpp"

namespace regress {

// The options of `regress compare` that show this row's change between these two sides. Empty where it has no
// way to say that.
std::vector<std::string> options_to_compare(const Side& a, const Side& b, const Planned& planned,
                                            const Row& row, const BenchmarkSpec& spec);

// Gives each culprit the whole command, from those options.
void add_checks(BisectReport& report, const JobOptions& job, bool has_config);

}  // namespace regress
