#pragma once

#include <string>
#include <vector>

#include "plan/plan.hpp"
#include "plan/sides.hpp"
#include "settings/settings.hpp"

namespace regress {

// The options of `regress compare` that set these two sides against each other on this benchmark: all but
// those for metrics, limits and the cache. Empty where it has no way to say that.
std::vector<std::string> options_to_compare(const Side& a, const Side& b, const Planned& planned,
                                            const Settings& settings);

// Adds what keeps a suite to one of its benchmarks.
void narrow_to(const BenchmarkId& id, std::vector<std::string>& options);

// Adds how the row is measured and judged.
void add_measuring_options(const Settings& settings, const Row& row, std::vector<std::string>& options);

}  // namespace regress
