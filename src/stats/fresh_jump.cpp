#include "stats/fresh_jump.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "stats/series_noise.hpp"
#include "stats/summary.hpp"

namespace regress::stats {
namespace {

// The values before a jump that tell what is usual.
constexpr std::size_t remembered = 50;

// Noise makes a broken run in many more ways than a whole one, so it must stand out further. A longer one
// shows as a step. Set by simulation: see bench/change_points.cpp.
constexpr double trust_in_broken_run = 0.25;
constexpr double least_broken_jump = 0.1;
constexpr std::size_t longest_broken_run = 15;

// How far each of the last values lies above the median of its neighbours on the same level.
std::vector<double> strays_of(std::span<const double> values, std::span<const std::size_t> starts) {
    constexpr std::size_t neighbours = 15;
    std::vector<double> strays;
    for (std::size_t at = values.size() - std::min(values.size(), remembered); at < values.size(); ++at) {
        const auto next = std::ranges::upper_bound(starts, at);
        const std::size_t low = *(next - 1);
        const std::size_t high = next == starts.end() ? values.size() : *next;
        const std::size_t size = std::min(neighbours, high - low);
        const std::size_t first = std::clamp(at - std::min(at, size / 2), low, high - size);
        strays.push_back(values[at] - median(values.subspan(first, size)));
    }
    return strays;
}

// How far all of the values lie from the level, on the side that `sign` gives.
double clearance_of(std::span<const double> values, double level, double sign) {
    return sign * ((sign > 0 ? std::ranges::min(values) : std::ranges::max(values)) - level);
}

// Takes it out of the strays.
double take_widest_stray(std::span<double> strays, std::size_t length, double sign) {
    double widest = 0;
    std::span<double> run;
    for (std::size_t at = 0; at + length <= strays.size(); ++at) {
        const double clearance = clearance_of(strays.subspan(at, length), 0, sign);
        if (clearance > widest) run = strays.subspan(at, length);
        widest = std::max(widest, clearance);
    }
    std::ranges::fill(run, 0);
    return widest;
}

bool is_unusual(std::span<const double> earlier, std::span<const std::size_t> starts, std::size_t length,
                double sign, double clearance) {
    const auto recent = earlier.last(std::min(earlier.size(), remembered));
    // Set by simulation: see bench/change_points.cpp. The fewer the values, the less they say of the noise.
    const double deviations = 5.5 + 40 / static_cast<double>(recent.size());
    if (clearance <= deviations * noise_of(recent)) return false;
    std::vector<double> strays = strays_of(earlier, starts);
    // One outlier in the past does not make two in a row usual, but frequent ones do.
    std::vector<double> sizes(strays.size());
    std::ranges::transform(strays, sizes.begin(), [](double stray) { return std::abs(stray); });
    // One stall makes only its like usual. Several show a tail, in which a far greater one is no surprise.
    constexpr double beyond_the_widest = 1.2;
    const double widest = take_widest_stray(strays, length, sign);
    return clearance > beyond_the_widest * widest &&
           clearance > 2 * std::max(take_widest_stray(strays, length, sign), quantile(sizes, 0.9));
}

// A run that a few usual values interrupt may be no step yet, nor are its last values far from those before
// them. So it is judged without those. Empty unless it is such a run, and starts with the jump.
std::vector<double> without_returns(std::span<const double> run, double level) {
    const double away = median(run) - level;
    const auto is_back = [&](double value) { return (value - level) * away <= away * away / 2; };
    std::vector<double> rest(run.begin(), run.end());
    const std::size_t returns = std::erase_if(rest, is_back);
    // One usual value at the end may be an outlier, but two are a recovery.
    const bool is_over = run.size() > 1 && std::ranges::all_of(run.last(2), is_back);
    if (returns == 0 || 3 * returns > run.size() || is_back(run.front()) || is_over) rest.clear();
    return rest;
}

}  // namespace

std::optional<ChangePoint> find_fresh_jump(std::span<const double> values,
                                           std::span<const std::size_t> starts, double threshold) {
    if (values.size() <= least_run) return std::nullopt;
    const std::vector<double> even = with_even_noise(values);
    const std::span scaled(even);
    std::optional<ChangePoint> best;
    double best_weight = 0;
    for (std::size_t length = 1; length <= longest_broken_run && length < values.size(); ++length) {
        const std::size_t index = values.size() - length;
        if (index < std::max(least_run, starts.back() + least_run_at_end)) break;
        const std::size_t first = std::max(starts.back(), index - least_run);
        const double level = median(scaled.subspan(first, index - first));
        const ChangePoint jump{index, median(values.subspan(first, index - first)),
                               median(values.last(length)), index, index};
        const auto consider = [&](std::span<const double> run, double trust) {
            const double sign = run.back() > level ? 1 : -1;
            const double clearance = clearance_of(run, level, sign);
            const double weight = clearance * std::sqrt(static_cast<double>(run.size()));
            if (weight <= best_weight || !jump.exceeds(threshold) ||
                !is_unusual(scaled.first(index), starts, std::min(run.size(), least_run), sign,
                            trust * clearance))
                return;
            best = jump;
            best_weight = weight;
        };
        if (length <= least_run) consider(scaled.last(length), 1);
        if (!jump.exceeds(least_broken_jump)) continue;
        const std::vector<double> run = without_returns(scaled.last(length), level);
        if (!run.empty()) consider(run, trust_in_broken_run);
    }
    return best;
}

}  // namespace regress::stats
