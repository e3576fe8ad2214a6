#pragma once

#include <array>
#include <map>
#include <string>

#include "results/suite.hpp"
#include "util/regex.hpp"

namespace regress::inline results {

// Sets benchmarks of different names against each other. Those that match the first pattern are side A's,
// and those that match the second are side B's. Two belong together if their names are the same apart from
// the match, or if each is the only one of its side.
class NamePairing {
public:
    // Throws OptionError if a pattern takes no benchmark.
    NamePairing(const std::array<Regex, 2>& patterns, const SuiteResults& a, const SuiteResults& b);

    // Leaves only that side's benchmarks, under the names that both sides share.
    void apply(std::size_t side, SuiteResults& suite) const;

private:
    std::array<std::map<std::string, Identity>, 2> shared_;  // by the key that the harness gave
};

}  // namespace regress::inline results
