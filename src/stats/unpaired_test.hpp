#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "results/row.hpp"

namespace regress::stats {

// The chance of each value of Mann-Whitney's U from 0 to `most`, for samples of n and m without ties.
std::vector<double> chances_of_u(std::size_t n, std::size_t m, std::size_t most);

struct Tolerances {
    double drift = 0;   // how far the machine alone may have moved either way; it widens the interval
    double margin = 0;  // a change must be shown to exceed this
    std::array<double, 2> stated_errors{};  // of A's and B's value where it has only one, as shares of it
};

// How far a machine may drift, as a share, given the log ratios between successive recordings of the same
// code.
double drift_allowance(std::span<const double> steps);

// Judges two samples that were not interleaved, each of one value or more, none negative.
// The ratio is that of the medians. The interval comes from Mann-Whitney ranks, or from Welch's t on logs
// where ranks are too few to reach `alpha`. With one value on a side, the interval comes from its stated
// error. Without that there is none, and the threshold alone decides. Where the medians agree and the means
// do not, Fisher's exact test compares the outliers.
TestResult unpaired_test(std::span<const double> a, std::span<const double> b, double threshold, double alpha,
                         Tolerances tolerances = {});

}  // namespace regress::stats
