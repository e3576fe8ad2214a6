#include "stats/series_noise.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "stats/summary.hpp"

namespace regress::stats {

std::vector<double> with_even_noise(std::span<const double> values) {
    std::vector<double> scaled(values.begin(), values.end());
    if (std::ranges::min(values) > 0)
        std::ranges::transform(values, scaled.begin(), [](double value) { return std::log(value); });
    return scaled;
}

double noise_of(std::span<const double> values) {
    std::vector<double> moves;
    moves.reserve(values.size());
    for (std::size_t i = 1; i < values.size(); ++i) moves.push_back(std::abs(values[i] - values[i - 1]));
    constexpr double median_in_deviations = 0.6745 * std::numbers::sqrt2;
    constexpr double quartile_in_deviations = 1.15 * std::numbers::sqrt2;
    // With a coarse clock most moves are none at all.
    const double usual = median(moves) / median_in_deviations;
    return usual > 0 ? usual : quantile(moves, 0.75) / quartile_in_deviations;
}

double noise_near(std::span<const double> values, std::size_t at, std::size_t near) {
    constexpr std::size_t least = 8;
    const std::size_t size = std::min(near, values.size());
    const auto before = values.first(std::max(at, std::min(least, size)));
    const auto after = values.subspan(std::min(at, values.size() - std::min(least, size)));
    return std::max(noise_of(before.last(std::min(before.size(), size))),
                    noise_of(after.first(std::min(after.size(), size))));
}

std::vector<double> without_outliers(std::span<const double> values, double usual_noise) {
    constexpr double reach = 2.5;
    constexpr double far_out = 5;
    std::vector<double> cleaned(values.begin(), values.end());
    std::vector<double> around;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::size_t half =
            std::clamp(std::min(i, values.size() - 1 - i), least_run_at_end - 1, least_run - 1);
        const std::size_t first = std::min(i - std::min(i, half), values.size() - 2 * half - 1);
        const auto part = values.subspan(first, 2 * half + 1);
        around.assign(part.begin(), part.end());
        std::ranges::nth_element(around, around.begin() + static_cast<std::ptrdiff_t>(half));
        const double off = values[i] - around[half];
        if (std::abs(off) <= reach * usual_noise) continue;
        const double noise = std::max(usual_noise, 0.8 * noise_near(values, i, 16));
        cleaned[i] = around[half] +
                     (std::abs(off) > far_out * noise ? 0 : std::clamp(off, -reach * noise, reach * noise));
    }
    return cleaned;
}

}  // namespace regress::stats
