// A server that fails answers quickly, so a load test's failed requests count whatever else is chosen. They
// are known by their names, which last through reports and baselines.
#pragma once

#include <string>
#include <string_view>

#include "results/row.hpp"

namespace regress::inline results {

bool is_share_of_faults(const Metric& metric);

// Where only the requests that succeeded are counted, no threshold excuses a loss.
bool is_count_of_successes(std::string_view benchmark, const Metric& metric);

// Whether the row tells of the faults of a whole test, whose other rows are benchmarks of their own.
bool tells_of_all_faults(const BenchmarkId& id, const Metric& metric);
bool tells_of_all_faults(const Row& row);

// The error of such a row that only side A has.
std::string missing_faults_error(std::string_view next_step);

}  // namespace regress::inline results
