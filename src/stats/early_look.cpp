#include "stats/early_look.hpp"

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "stats/log_ratio.hpp"
#include "stats/summary.hpp"
#include "util/ranges.hpp"

namespace regress::stats {
namespace {

// The standard deviation that one pair's apparent harm is taken to have at most. Set on recorded traces.
constexpr double noise_of_a_pair = 0.22;

// Under noise with two modes, a pair has A in the quick one and B in the slow one with at most this chance.
constexpr double chance_of_split_modes = 0.25;

std::vector<double> harms_of(std::span<const Pair> pairs, Change worse) {
    return transformed(
        pairs, [&](const Pair& pair) { return (worse == Change::up ? 1 : -1) * log_ratio(pair.a, pair.b); });
}

// The one-sided t-test of Tukey and McLaughlin, on the mean without the outer fifths.
bool trimmed_mean_exceeds(std::vector<double> values, double level, double alpha) {
    std::ranges::sort(values);
    const std::size_t cut = values.size() / 5;
    const std::span<const double> kept = std::span(values).subspan(cut, values.size() - 2 * cut);
    const std::vector<double> winsorised =
        transformed(values, [&](double value) { return std::clamp(value, kept.front(), kept.back()); });
    const double centre = mean(winsorised);
    double squares = 0;
    for (const double value : winsorised) squares += (value - centre) * (value - centre);
    const auto count = static_cast<double>(kept.size());
    const double error = std::sqrt(squares / (count * (count - 1)));
    return mean(kept) + boost::math::quantile(boost::math::students_t(count - 1), alpha) * error > level;
}

// Where the second run of a pair is the slower one, pairs that happen to share an order agree closely.
bool holds_in_both_orders(std::span<const Pair> pairs, Change worse, double level) {
    return std::ranges::all_of(std::array{Order::a_first, Order::b_first}, [&](Order left_out) {
        std::vector<Pair> others(pairs.begin(), pairs.end());
        std::erase_if(others, [&](const Pair& pair) { return pair.order == left_out; });
        return others.size() > 1 && median(harms_of(others, worse)) > level;
    });
}

}  // namespace

double apparent_harm(std::span<const Pair> pairs, Change worse) {
    const std::vector<double> a = transformed(pairs, &Pair::a);
    const std::vector<double> b = transformed(pairs, &Pair::b);
    const double between_best = worse == Change::up ? log_ratio(std::ranges::min(a), std::ranges::min(b))
                                                    : log_ratio(std::ranges::max(b), std::ranges::max(a));
    return std::min(between_best, median(harms_of(pairs, worse)));
}

bool looks_worse(std::span<const Pair> pairs, const TestParams& params) {
    if (pairs.empty()) return false;
    const auto harm_of = [&](double share) {
        return params.worse == Change::up ? log_band(share).high : -log_band(share).low;
    };
    const std::vector<double> harms = harms_of(pairs, params.worse);
    if (median(harms) <= harm_of(params.threshold)) return false;

    const auto count = static_cast<double>(pairs.size());
    const double beyond_noise =
        -boost::math::quantile(boost::math::normal(), params.alpha) * noise_of_a_pair / std::sqrt(count);
    if (apparent_harm(pairs, params.worse) > harm_of(params.margin) + beyond_noise) return true;

    // Fewer pairs could all have split the modes, and would then agree closely.
    const double enough = std::max(3.0, std::round(std::log(params.alpha) / std::log(chance_of_split_modes)));
    return count >= enough && holds_in_both_orders(pairs, params.worse, harm_of(params.threshold)) &&
           trimmed_mean_exceeds(harms, harm_of(params.margin), params.alpha / 2);
}

}  // namespace regress::stats
