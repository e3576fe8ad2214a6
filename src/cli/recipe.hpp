// A baseline remembers the options that said what to measure, so that comparing need not repeat them.
#pragma once

#include "cli/arguments.hpp"
#include "store/baselines.hpp"

namespace regress {

Recipe recipe_of(const Arguments& arguments);

// The arguments, with the recipe's options where they are silent.
Arguments with_recipe(Arguments arguments, const Recipe& recipe);

// Whether the arguments choose benchmarks or metrics themselves.
bool overrides_selection(const Arguments& arguments);

}  // namespace regress
