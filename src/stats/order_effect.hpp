#pragma once

#include <algorithm>
#include <vector>

#include "stats/pair.hpp"

namespace regress::stats {

// Estimates how much slower the second run of a pair has lately been: it may be on another core, or find the
// caches warm. Subtracting that keeps a pair symmetric, since the other order would have reversed both the
// effect and the correction.
class OrderEffect {
public:
    // Far less than `size` is not worth taking out.
    explicit OrderEffect(double size) : size_(std::max(size, 1e-12)) {}

    // `residual` is a pair's log ratio, as measured, less the shift's estimate.
    void add(double residual, Order order);

    [[nodiscard]] double corrected(double log_ratio, Order order) const {
        return log_ratio - static_cast<double>(order) * (merit_ > least_merit ? value_ : 0);
    }

private:
    static constexpr double least_merit = 1;

    double size_;
    double value_ = 0;
    double merit_ = 0;  // how much the correction has lately helped. Under periodic noise it can mislead
    double midway_ = 0;
    std::vector<double> a_first_;  // the latest residuals in each order
    std::vector<double> b_first_;
};

}  // namespace regress::stats
