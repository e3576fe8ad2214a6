// A whole gate over simulated benchmarks, for the tests and for bench/.
#pragma once

#include <cstddef>
#include <vector>

#include "results/row.hpp"
#include "tests/support/simulation.hpp"

namespace regress::simulation {

struct Branch {
    std::size_t benchmarks = 100;
    double layout = 0.003;  // the standard deviation of each one's own lasting change
    double effect = 0;      // on the first, besides
    std::size_t most_pairs = 1000;
};

// The verdicts that `regress ci` would give, with its default threshold, margin and alpha.
std::vector<Verdict> gate(const Noise& noise, const Branch& branch, stats::Random& random);

}  // namespace regress::simulation
