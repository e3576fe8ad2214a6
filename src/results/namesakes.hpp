// Which benchmarks of two sides are the same, although their names may be written differently.
#pragma once

#include <string>
#include <vector>

#include "results/suite.hpp"

namespace regress::inline results {

// Those of each side that have one name.
struct Namesakes {
    std::vector<const Reported*> a;
    std::vector<const Reported*> b;
};

// They point into the suites.
std::vector<Namesakes> namesakes_in(const SuiteResults& a, const SuiteResults& b);

// A spreadsheet saves 10 as 10.0, 1000 as 1,000 and False as FALSE.
std::string plain_spelling(const std::string& value);

}  // namespace regress::inline results
