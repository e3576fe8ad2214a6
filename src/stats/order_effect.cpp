#include "stats/order_effect.hpp"

#include <cmath>

#include "stats/summary.hpp"

namespace regress::stats {

void OrderEffect::add(double residual, Order order) {
    constexpr std::size_t window = 4;
    if (order == Order::unknown) return;
    // On a log scale, so that half a correction does not pay where only every other pair needs one.
    const double miss = residual - midway_ - static_cast<double>(order) * value_;
    merit_ = 0.9 * merit_ + std::log((std::abs(residual) + size_) / (std::abs(miss) + size_));
    std::vector<double>& own = order == Order::a_first ? a_first_ : b_first_;
    if (own.size() == window) own.erase(own.begin());
    own.push_back(residual);
    if (a_first_.size() < 2 || b_first_.size() < 2) return;

    // From the gap between the two orders, since a large order effect biases the estimate of the shift.
    const double high = median(a_first_);
    const double low = median(b_first_);
    const double half_gap = (high - low) / 2;
    // It is shrunk towards zero unless it stands out from the scatter.
    const double scatter = std::max(median_distance(a_first_, high), median_distance(b_first_, low));
    const double clarity = half_gap * half_gap * static_cast<double>(a_first_.size() + b_first_.size());
    const double shrinkage = half_gap == 0 ? 0 : clarity / (clarity + 25 * std::pow(scatter + size_ / 10, 2));
    value_ = shrinkage * half_gap;
    midway_ = shrinkage * (high + low) / 2;
}

}  // namespace regress::stats
