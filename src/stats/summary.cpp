#include "stats/summary.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "util/ranges.hpp"

namespace regress::stats {

double mean(std::span<const double> values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double median(std::span<const double> values) {
    return quantile(values, 0.5);
}

double median_distance(std::span<const double> values, double centre) {
    return median(transformed(values, [&](double value) { return std::abs(value - centre); }));
}

double median_with_stalls(std::span<const double> values) {
    constexpr double deviations = 4.5;
    constexpr double least_share = 0.1;
    const double centre = median(values);
    const double far = std::max(least_share * centre, deviations * median_distance(values, centre));
    std::vector<double> excesses = transformed(
        values, [&](double value) { return std::abs(value - centre) > far ? value - centre : 0; });
    std::ranges::sort(excesses);
    const std::size_t cut = excesses.size() / 10;
    return centre + mean(std::span(excesses).subspan(cut, excesses.size() - 2 * cut));
}

double quantile(std::span<const double> values, double share) {
    std::vector<double> copy(values.begin(), values.end());
    const double position = share * static_cast<double>(copy.size() - 1);
    const auto below = copy.begin() + static_cast<std::ptrdiff_t>(position);
    std::nth_element(copy.begin(), below, copy.end());
    if (below + 1 == copy.end()) return *below;
    return std::lerp(*below, *std::min_element(below + 1, copy.end()), position - std::floor(position));
}

}  // namespace regress::stats
