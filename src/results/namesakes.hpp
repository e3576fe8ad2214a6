// Which benchmarks of two sides are the same, although their names may be written differently.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "results/suite.hpp"

namespace regress::inline results {

// Those of each side that have one name.
struct Namesakes {
    std::vector<const Reported*> a;
    std::vector<const Reported*> b;
};

// One of each side, or null for a side that lacks it.
using Partners = std::pair<const Reported*, const Reported*>;

// In A's order. Where a side has several, their scopes decide.
std::vector<Partners> pairs_in(const Namesakes& group);

// They point into the suites.
std::vector<Namesakes> namesakes_in(const SuiteResults& a, const SuiteResults& b);

// A spreadsheet saves 10 as 10.0, 1000 as 1,000 and False as FALSE.
std::string plain_spelling(const std::string& value);

}  // namespace regress::inline results
