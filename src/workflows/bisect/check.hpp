#pragma once

#include <string>
#include <vector>

#include "plan/sides.hpp"

namespace regress::bisect {

// The options of `regress compare` that show this row's change between these two sides. Empty where it has no
// way to say that.
std::vector<std::string> options_to_compare(const plan::Side& a, const plan::Side& b,
                                            const plan::Planned& planned, const Row& row,
                                            const settings::BenchmarkSpec& spec,
                                            const std::vector<plan::Side>& ends);

// Gives each culprit the whole command, from those options.
void add_checks(BisectReport& report, const settings::JobOptions& job, bool has_config);

}  // namespace regress::bisect
