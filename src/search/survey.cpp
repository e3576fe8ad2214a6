#include "search/survey.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "stats/log_ratio.hpp"
#include "stats/summary.hpp"

namespace regress {
namespace {

// Fewer could all be outliers.
constexpr std::size_t least_pairs = 5;

constexpr std::size_t scatter_window = 16;

// The median distance, unless the shorter ones show a far narrower core, as where the noise has two modes.
double core_of(std::span<const double> distances) {
    return std::min(median(distances), 3.2 * quantile(distances, 0.25));
}

// Whether the change lies in the stalls, which must then not be written off as outliers.
bool is_in_stalls(const std::vector<double>& changes, double typical) {
    const auto far_ahead =
        std::ranges::count_if(changes, [&](double change) { return change > 3 * typical; });
    const auto far_behind =
        std::ranges::count_if(changes, [&](double change) { return change < -3 * typical; });
    return far_ahead >= 3 * far_behind + 6;
}

}  // namespace

Survey::Survey(Lab& lab, const Ends& ends, double threshold, std::uint64_t seed)
    : lab_(&lab), ends_(ends.probe), direction_(ends.finding.change), random_(seed) {
    const double sign = direction_ == Change::up ? 1 : -1;
    std::vector<double> changes;
    changes.reserve(ends.pairs.size());
    for (const Pair& pair : ends.pairs) changes.push_back(sign * log_ratio(pair.a, pair.b));
    const double least = std::max(std::log1p(threshold), 1e-9);
    size_ = std::max(least, ends.finding.ratio ? sign * log_ratio(1, *ends.finding.ratio) : median(changes));
    least_size_ = threshold > 0 ? least : size_ / 20;
    if (ends.finding.some_runs_only || is_in_stalls(changes, size_)) {
        least_noise_ = std::max(least, mean(changes));
        size_ = least_noise_ / 2;
        least_size_ = std::max(least_size_, size_ / 2);
    }
    Dither clock(0);
    for (const Pair& pair : ends.pairs) clock.log_ratio_of(pair.a, pair.b);
    const double tick = clock.tick() > 0 ? clock.tick() / std::max(ends.pairs.front().a, clock.tick()) : 0;
    // Where the change lies in the stalls, or in a coarse clock's ticks, it is the odd pairs that tell.
    trusts_calm_ = least_noise_ == 0 && tick < size_ / 4;
    noise_ = NoiseScale(size_);
    handicap_ = Handicap(least_size_);
    for (const Pair& pair : ends.pairs) record(ends_, pair);
}

Pair Survey::measure(Probe probe) {
    const Pair pair = lab_->run(probe);
    record(probe, pair);
    return pair;
}

double Survey::noise() const {
    constexpr std::size_t least_for_a_core = 8;
    const auto recent = std::span(scatter_).last(std::min(scatter_.size(), 2 * scatter_window));
    const double noise =
        recent.size() < least_for_a_core ? noise_.value() : std::min(noise_.value(), core_of(recent));
    return std::max(noise, least_noise_);
}

// How far both runs together lie from the undisturbed ones of late. A stall shows there, whichever side it
// hit.
double Survey::oddness_of(const Pair& pair) {
    constexpr std::size_t window = 8;
    if (heights_.size() == window) heights_.erase(heights_.begin());
    heights_.push_back(std::log(std::max(pair.a * pair.b, std::numeric_limits<double>::min())) / 2);
    // Stalls raise a time and lower a rate.
    const double calm = quantile(heights_, mean(heights_) >= median(heights_) ? 0.25 : 0.75);
    return std::min(std::abs(heights_.back() - calm), log_ratio_limit);
}

void Survey::record(Probe probe, const Pair& pair) {
    Record& own = records_.try_emplace(probe, Record{Dither(random_.next())}).first->second;
    const double seen = (direction_ == Change::up ? 1 : -1) * own.dither.log_ratio_of(pair.a, pair.b);
    const double value = handicap_.corrected(seen, pair.order);
    const double oddness = trusts_calm_ ? oddness_of(pair) : 0;
    observations_.push_back(
        {probe, value, trusts_calm_ ? std::hypot(0.5 * noise(), 0.4 * oddness) : noise(), oddness});
    // Two outcomes of one probe differ by noise alone, wherever the culprit is.
    if (!own.values.empty()) {
        const double difference = (value - own.log_ratios.back()) / std::numbers::sqrt2;
        const std::size_t recent = std::min(own.log_ratios.size(), scatter_window);
        handicap_.add(seen - median(std::span(own.log_ratios).last(recent)), pair.order);
        noise_.add(difference);
        scatter_.push_back(std::abs(difference));
    }
    if (!scatter_.empty()) {
        // The latest differences lie around the pair that is half a window back, and are the best guess
        // since.
        const double scatter = core_of(std::span(scatter_).last(std::min(scatter_.size(), scatter_window)));
        const std::size_t recent =
            scatter_.size() < scatter_window ? observations_.size() : scatter_window / 2;
        for (Observation& each : std::span(observations_).last(recent))
            each.scatter = std::hypot(scatter, 2 * each.oddness);
    }
    own.values.push_back(pair);
    own.log_ratios.push_back(value);
    levels_.reset();
}

const std::vector<Pair>& Survey::values(Probe probe) const {
    static const std::vector<Pair> none;
    const auto found = records_.find(probe);
    return found != records_.end() ? found->second.values : none;
}

double Survey::pairs_to_tell(double size) const {
    return 1 + 20 * std::pow(std::max(noise_.value(), least_noise_) / size, 2);
}

const Levels& Survey::levels() const {
    if (levels_) return *levels_;
    // A window can be quiet by luck.
    const double scatter = 0.7 * (scatter_.empty() ? size_ : core_of(scatter_));
    return levels_.emplace(observations_, std::max({scatter, 2 * least_noise_, least_size_ / 8}));
}

Estimate Survey::estimate(const Contrast& contrast) const {
    return levels().of(contrast);
}

// Against none at all, for a change of any size that matters, small ones as likely as large on a log scale.
double Survey::odds_of_change(Estimate estimate) const {
    constexpr int sizes = 32;
    const double error = std::hypot(estimate.error, least_size_ / 4);  // code layout moves every build
    const double range = 1.5 * std::max(size_, least_size_) / least_size_;
    double odds = 0;
    for (int i = 0; i < sizes; ++i) {
        const double size = least_size_ * std::pow(range, (i + 0.5) / sizes);
        odds += std::exp(std::min(size * (estimate.value - size / 2) / (error * error), 100.0)) / sizes;
    }
    return odds;
}

void Survey::measure_each(const Contrast& contrast) {
    for (const Probe probe : contrast) {
        while (values(probe).size() + values(probe.reversed()).size() < least_pairs) measure(probe);
    }
}

std::optional<double> Survey::weigh(const Contrast& contrast) {
    constexpr double odds_to_dismiss = 0.06;
    constexpr double errors_to_accept = 3.5;
    constexpr std::size_t most_pairs_for_a_trifle = 100;
    const std::size_t patience = observations_.size() + most_pairs_for_a_trifle;
    lab_->show({.task = Outlook::Task::weighing, .pairs_left = pairs_to_tell(size_ / 3)});
    for (measure_each(contrast);;) {
        const Estimate now = estimate(contrast);
        const bool precise = now.error < least_size_ / 4;
        const bool clear = now.value - errors_to_accept * now.error > least_size_ / 2;
        if (now.value > least_size_ && (precise || clear)) return now.value;
        // An estimate far below zero is more often a run of outliers than a reason to be surer.
        if (precise || odds_of_change({std::max(now.value, -now.error), now.error}) < odds_to_dismiss)
            return std::nullopt;
        // Beside a large change, ruling out a small one in much noise would take far longer than the search.
        const double at_most = std::max(now.value, 0.0) + errors_to_accept * now.error;
        if (observations_.size() >= patience && at_most < size_ / 10 && now.value < 2 * now.error) {
            overlooked_ = std::max(overlooked_, at_most);
            return std::nullopt;
        }
        const Probe probe = levels().most_telling(contrast);
        // A fit takes time in proportion to the pairs so far.
        for (std::size_t pairs = 1 + observations_.size() / 128; pairs > 0; --pairs)
            measure(values(probe).empty() ? probe.reversed() : probe);
    }
}

bool Survey::exceeds(Probe probe, double level) {
    for (measure_each({probe});; measure(probe)) {
        const Estimate now = estimate({probe});
        if (std::abs(now.value - level) > 3 * now.error || now.error < level / 6) return now.value > level;
    }
}

}  // namespace regress
