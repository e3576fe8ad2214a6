#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "search/lab.hpp"

namespace regress {

struct Observation {
    Probe probe;
    double log_ratio = 0;
    double noise = 0;    // as it was known before this pair
    double oddness = 0;  // of its runs, among those before it
    double scatter = 0;  // of the pairs before and after it
};

// The sum of these probes' log ratios. A reversed probe subtracts.
using Contrast = std::vector<Probe>;

// The whole's change, less that of its parts.
Contrast apart_from(Probe whole, const Contrast& parts);

struct Estimate {
    double value = 0;
    double error = 0;  // one standard error, roughly; vast where no pairs link the points
};

// The log speed of every measured point that best fits all the pairs together, with outliers weighed down.
// It does not assume a single culprit, so it can say what is left to explain.
class Levels {
public:
    // Noise comes in bursts, so each pair counts by its own scatter, taken as no less than `least_scatter`.
    Levels(std::span<const Observation> observations, double least_scatter);

    [[nodiscard]] Estimate of(const Contrast& contrast) const;

    // The same sum, from the probes between its points that differ least.
    [[nodiscard]] Contrast flattest(const Contrast& contrast) const;

    // The value that `of` gives, without the cost of its error.
    [[nodiscard]] double rise_of(Probe probe) const;

    // The probe of the contrast whose next pair would narrow it most.
    [[nodiscard]] Probe most_telling(const Contrast& contrast) const;

private:
    using Vector = std::vector<double>;

    [[nodiscard]] Vector coefficients(const Contrast& contrast) const;

    std::map<Point, std::size_t> places_;
    Vector levels_;
    std::vector<Vector> design_;  // the Cholesky factor of the pairs' Laplacian
    double spread_ = 0;           // the standard deviation that a pair is worth, in units of its scatter
};

}  // namespace regress
