#include "stats/handicap.hpp"

#include <cmath>

#include "stats/summary.hpp"

namespace regress {

void Handicap::add(double residual, Order order) {
    constexpr std::size_t window = 7;
    constexpr std::size_t least_pairs = 3;
    if (order == Order::unknown) return;
    if (recent_.size() == window) recent_.erase(recent_.begin());
    const double seen = recent_.emplace_back(static_cast<double>(order) * residual);
    merit_ = 0.9 * merit_ + std::abs(seen) - std::abs(seen - value_);

    // It is believed as far as it stands out from its own scatter.
    const double typical = median(recent_);
    const double clarity = typical * typical * static_cast<double>(recent_.size());
    const double blur = 25 * std::pow(median_distance(recent_, typical) + size_ / 10, 2);
    value_ = recent_.size() < least_pairs || typical == 0 ? 0 : typical * clarity / (clarity + blur);
}

}  // namespace regress
