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
    double effect = 0;      // on the last, besides
    std::size_t most_pairs = 1000;
};

// The rows that `regress ci` would give, with its default threshold, margin and alpha.
std::vector<Row> gate(const Noise& noise, const Branch& branch, stats::Random& random);

// The same where the benchmarks share a budget of `most_pairs` for each, and the gate decides how to spend
// it.
std::vector<Row> gate_on_shared_budget(const Noise& noise, const Branch& branch, stats::Random& random);

// Whether a gate with these rows would fail.
bool is_red(std::vector<Row> rows);

}  // namespace regress::simulation
