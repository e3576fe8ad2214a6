// A baseline remembers the options that said what to measure, so that comparing need not repeat them.
#pragma once

#include <string>
#include <vector>

#include "results/origin.hpp"
#include "results/report.hpp"

namespace regress {

// Those of the options that a baseline keeps. A variable that looks like a secret is left out.
OptionValues recipe_of(OptionValues options);

// The typed options, with the recipe's where they are silent.
OptionValues with_recipe(OptionValues typed, const OptionValues& recipe);

// Whether the options choose benchmarks or metrics themselves.
bool overrides_selection(const OptionValues& options);

// In the options that decide what a run does, and then also in those of the build.
std::vector<Difference> workload_differences(const OptionValues& then, const OptionValues& now);
std::vector<Difference> recipe_differences(const OptionValues& then, const OptionValues& now);

}  // namespace regress
