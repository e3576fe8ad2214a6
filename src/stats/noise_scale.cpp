#include "stats/noise_scale.hpp"

#include <cmath>

#include "stats/summary.hpp"

namespace regress {

void NoiseScale::add(double value) {
    constexpr std::size_t window = 32;
    constexpr double guess_counts_as = 2;
    if (recent_.size() == window) recent_.erase(recent_.begin());
    recent_.push_back(value);

    const double centre = median(recent_);
    std::vector<double> distances;
    distances.reserve(recent_.size());
    for (const double recent : recent_) distances.push_back(std::abs(recent - centre));
    const double spread = median(distances);

    // A handful of values can agree by luck, so the guess fades out; exact ties need none.
    const auto count = static_cast<double>(recent_.size());
    const double doubt =
        spread == 0 && count > 1 ? 0 : guess_counts_as / (guess_counts_as + count * count / 4);
    scale_ = std::lerp(spread, guess_, doubt);
}

}  // namespace regress
