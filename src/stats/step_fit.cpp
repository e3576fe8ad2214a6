#include "stats/step_fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

#include "stats/unpaired_test.hpp"

namespace regress::stats {
namespace {

// The variance of the level's move from one value to the next, over that of the noise.
constexpr std::array wanders{0.0, 0.001, 0.004, 0.015, 0.05, 0.15, 0.5, 2.0, 10.0};

// A Kalman filter for the level. Variances are in units of the noise's.
struct LevelFilter {
    LevelFilter(double first, double wander_each) : level(first), wander(wander_each) {}

    void add(double value) {
        const double spread = doubt + wander + 1;
        const double surprise = value - level;
        squares += surprise * surprise / spread;
        spreads *= spread;
        if (spreads > 1e200) log_spreads += std::log(std::exchange(spreads, 1));
        doubt = (doubt + wander) / spread;
        level += doubt * surprise;
    }

    [[nodiscard]] double log_of_spreads() const { return log_spreads + std::log(spreads); }

    double level;
    double wander;
    double doubt = 1;
    double squares = 0;
    double spreads = 1;  // their product, of which `log_spreads` holds the overflow
    double log_spreads = 0;
};

}  // namespace

StepFit fit_step(std::span<const double> window, std::size_t at, double least_variance) {
    const auto size = static_cast<double>(window.size());
    double without_step = std::numeric_limits<double>::infinity();
    double with_step = without_step;
    StepFit fit;
    for (const double wander : wanders) {
        // Each side is read towards the step.
        LevelFilter before(window.front(), wander);
        for (const double value : window.subspan(1, at - 1)) before.add(value);
        LevelFilter after(window.back(), wander);
        for (std::size_t i = window.size() - 1; i-- > at;) after.add(window[i]);

        const double gap_spread = before.doubt + after.doubt + wander;
        const double log_spreads = before.log_of_spreads() + after.log_of_spreads() + std::log(gap_spread);
        const auto variance_of = [&](double squares) {
            return std::max(squares / size, least_variance * 2 / (2 + wander));
        };
        const auto misfit = [&](double squares) {
            return size * std::log(variance_of(squares)) + squares / variance_of(squares) + log_spreads;
        };
        const double squares = before.squares + after.squares;
        without_step =
            std::min(without_step, misfit(squares + std::pow(after.level - before.level, 2) / gap_spread));
        if (misfit(squares) >= with_step) continue;
        with_step = misfit(squares);
        fit = {.variance = variance_of(squares), .memory = wander > 0 ? 1 / std::sqrt(wander) : size};
    }
    fit.evidence = without_step - with_step;
    return fit;
}

double misfit_of_wandering(std::span<const double> values, double least_variance) {
    const auto size = static_cast<double>(values.size());
    double least = std::numeric_limits<double>::infinity();
    for (const double wander : wanders) {
        LevelFilter filter(values.front(), wander);
        for (const double value : values.subspan(1)) filter.add(value);
        const double variance = std::max(filter.squares / size, least_variance * 2 / (2 + wander));
        least =
            std::min(least, size * std::log(variance) + filter.squares / variance + filter.log_of_spreads());
    }
    return least;
}

double rank_limit(std::size_t size) {
    const auto count = static_cast<double>(size);
    return 0.014 / count * (1 + std::pow(16 / count, 4));
}

double chance_of_ranks(std::span<const double> window, std::size_t at) {
    std::vector<double> before(window.begin(), window.begin() + static_cast<std::ptrdiff_t>(at));
    std::ranges::sort(before);
    double u = 0;
    for (const double value : window.subspan(at)) {
        const auto ties = std::ranges::equal_range(before, value);
        u += static_cast<double>(ties.begin() - before.begin()) + static_cast<double>(ties.size()) / 2;
    }
    const std::size_t fewer = std::min(at, window.size() - at);
    const std::size_t more = window.size() - fewer;
    const auto product = static_cast<double>(fewer * more);
    u = std::min(u, product - u);
    // The normal curve is far too cautious where one side is short.
    constexpr std::size_t most_for_exact = 16;
    if (fewer <= most_for_exact) {
        const std::vector<double> chances = chances_of_u(fewer, more, static_cast<std::size_t>(std::ceil(u)));
        return 2 * std::accumulate(chances.begin(), chances.end(), 0.0);
    }
    const double deviation = std::sqrt(product * static_cast<double>(window.size() + 1) / 12);
    return std::erfc((product / 2 - u) / deviation / std::numbers::sqrt2);
}

}  // namespace regress::stats
