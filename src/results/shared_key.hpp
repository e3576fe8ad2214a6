// Each table chooses its parameters alone. Two tables show which of them only happened to tell rows apart.
#pragma once

#include <set>
#include <string>

#include "results/suite.hpp"

namespace regress::inline results {

// The titles that tell apart the rows of both sides, of which those that the sides agree on are preferred.
std::set<std::string> shared_key(const SuiteResults& a, const SuiteResults& b);

// The benchmark's parameters or traits with these titles.
Params params_under(const std::set<std::string>& titles, const Reported& benchmark);

}  // namespace regress::inline results
