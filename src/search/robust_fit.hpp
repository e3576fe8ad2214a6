#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "search/oracle.hpp"

namespace regress::search {

struct PairObservation {
    PointPair points;
    double log_ratio = 0;
    double noise = 0;         // as it was known before this pair
    double outlyingness = 0;  // of its runs, among those before it
    double scatter = 0;       // of the pairs before and after it
};

// The sum of the log ratios of these pairs of points. A reversed pair subtracts.
using Contrast = std::vector<PointPair>;

// The whole's change, less that of its parts.
Contrast apart_from(PointPair whole, const Contrast& parts);

struct Estimate {
    double value = 0;
    double error = 0;  // one standard error, roughly; vast where no pairs link the points
};

// Huber's M-estimate of every measured point's log speed, from all pairs together. It does not assume a
// single culprit, so it can say what is left to explain.
class RobustFit {
public:
    // Noise comes in bursts, so each pair counts by its own scatter, taken as no less than `least_scatter`.
    RobustFit(std::span<const PairObservation> observations, double least_scatter);

    [[nodiscard]] Estimate of(const Contrast& contrast) const;

    // How far the estimate follows the one pair that counts most: 1 where it rests on that alone.
    [[nodiscard]] double largest_sway(const Contrast& contrast) const;

    // The same sum, with its points paired up so that each pair differs least.
    [[nodiscard]] Contrast flattest(const Contrast& contrast) const;

    // The value that `of` gives, without the cost of its error.
    [[nodiscard]] double rise_of(PointPair points) const;

    // The two points of the contrast whose next pair would narrow it most.
    [[nodiscard]] PointPair most_telling(const Contrast& contrast) const;

private:
    using Places = std::map<Point, std::ptrdiff_t>;
    struct Solution;

    Places places_;
    std::shared_ptr<const Solution> solution_;
    double spread_ = 0;  // the standard deviation that a pair is worth, in units of its scatter
};

}  // namespace regress::search
