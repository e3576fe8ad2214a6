#include "stats/noise_scale.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "stats/summary.hpp"

namespace regress::stats {

void NoiseScale::add(double value) {
    constexpr std::size_t window = 32;
    if (recent_.size() == window) recent_.erase(recent_.begin());
    recent_.push_back(value);
    centre_ = median(recent_);
    spread_ = median_distance(recent_, centre_);
}

// A handful of values can agree by luck, so the guess fades out; exact ties need none.
double NoiseScale::doubt(double guess_counts_as) const {
    const auto count = static_cast<double>(recent_.size());
    return spread_ == 0 && count > 1 ? 0 : guess_counts_as / (guess_counts_as + count * count / 4);
}

double NoiseScale::value() const {
    return std::lerp(spread_, guess_, doubt(2));
}

double NoiseScale::lately() const {
    // A running geometric mean, which no one outlier can carry off.
    double spread = spread_;
    for (const double recent : std::span(recent_).last(std::min<std::size_t>(recent_.size(), 8)))
        spread = std::cbrt(spread * spread * (std::abs(recent - centre_) + spread_ / 5));
    return std::lerp(spread, 2.5 * guess_, doubt(12));
}

}  // namespace regress::stats
