#include "search/survey.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <numbers>

#include "stats/log_ratio.hpp"
#include "stats/summary.hpp"

namespace regress {
namespace {

// Fewer could all be outliers.
constexpr std::size_t least_pairs = 5;

constexpr std::size_t scatter_window = 16;

// A change past a factor of 1.5. Its two sides do unlike work, which a busy machine slows unequally.
constexpr double leap = 0.4;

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

// How far both runs together lie from the undisturbed ones of late. A stall shows there, whichever side it
// hit.
double oddness_of(const Pair& pair, std::vector<double>& heights) {
    constexpr std::size_t window = 8;
    if (heights.size() == window) heights.erase(heights.begin());
    heights.push_back(std::log(std::max(pair.a * pair.b, std::numeric_limits<double>::min())) / 2);
    // Stalls raise a time and lower a rate.
    const double calm = quantile(heights, mean(heights) >= median(heights) ? 0.25 : 0.75);
    return std::min(std::abs(heights.back() - calm), log_ratio_limit);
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

void Survey::record(Probe probe, const Pair& pair) {
    Record& own = records_.try_emplace(probe, Record{Dither(random_.next())}).first->second;
    const double seen = (direction_ == Change::up ? 1 : -1) * own.dither.log_ratio_of(pair.a, pair.b);
    const double value = handicap_.corrected(seen, pair.order);
    // Pairs beyond a leap would all pass for stalls among those before it.
    const double oddness = trusts_calm_ ? oddness_of(pair, size_ > leap ? own.heights : heights_) : 0;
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
    flat_levels_.reset();
}

const std::vector<Pair>& Survey::values(Probe probe) const {
    static const std::vector<Pair> none;
    const auto found = records_.find(probe);
    return found != records_.end() ? found->second.values : none;
}

double Survey::pairs_to_tell(double size) const {
    return 1 + 20 * std::pow(std::max(noise_.value(), least_noise_) / size, 2);
}

Levels Survey::fit(std::span<const Observation> observations) const {
    // A window can be quiet by luck.
    const double scatter = 0.7 * (scatter_.empty() ? size_ : core_of(scatter_));
    return {observations, std::max({scatter, 2 * least_noise_, least_size_ / 8})};
}

const Levels& Survey::levels() const {
    return levels_ ? *levels_ : levels_.emplace(fit(observations_));
}

bool Survey::is_leap(Probe probe) const {
    return size_ > leap && std::abs(levels().rise_of(probe)) > leap;
}

// The same sum without a leap, if there is one. The ends less a leap is the change up to it, and from it on.
std::optional<Contrast> Survey::flattened(const Contrast& contrast) const {
    const auto has_leap = [&](const Contrast& probes) {
        return std::ranges::any_of(probes, [&](Probe probe) { return is_leap(probe); });
    };
    if (!has_leap(contrast)) return contrast;
    Contrast flat = levels().flattest(contrast);
    return has_leap(flat) ? std::nullopt : std::optional(std::move(flat));
}

// Pairs across a leap are left out where the others can answer, since they may not add up.
const Levels& Survey::levels_for(const Contrast& contrast) const {
    constexpr double unlinked = 1;
    if (size_ <= leap || !flattened(contrast)) return levels();
    if (!flat_levels_) {
        std::vector<Observation> flat;
        std::ranges::copy_if(observations_, std::back_inserter(flat),
                             [&](const Observation& seen) { return !is_leap(seen.probe); });
        flat_levels_ = fit(flat);
    }
    return flat_levels_->of(contrast).error < unlinked ? *flat_levels_ : levels();
}

Estimate Survey::estimate(const Contrast& contrast) const {
    return levels_for(contrast).of(contrast);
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

void Survey::measure_each(const Contrast& contrast, std::size_t pairs) {
    for (const Probe probe : contrast) {
        while (values(probe).size() + values(probe.reversed()).size() < pairs) measure(probe);
    }
}

std::optional<double> Survey::weigh(const Contrast& asked) {
    constexpr double odds_to_dismiss = 0.06;
    constexpr double errors_to_accept = 3.5;
    constexpr std::size_t most_pairs_for_a_trifle = 100;
    const std::size_t patience = observations_.size() + most_pairs_for_a_trifle;
    lab_->show({.task = Outlook::Task::weighing, .pairs_left = pairs_to_tell(size_ / 3)});
    for (measure_each(asked, least_pairs);;) {
        const Contrast contrast = flattened(asked).value_or(asked);
        if (contrast != asked) measure_each(contrast, 2 * least_pairs);  // few other pairs bear on these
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
        const Probe probe = levels_for(contrast).most_telling(contrast);
        // A fit takes time in proportion to the pairs so far.
        for (std::size_t pairs = 1 + observations_.size() / 128; pairs > 0; --pairs)
            measure(values(probe).empty() ? probe.reversed() : probe);
    }
}

bool Survey::exceeds(Probe probe, double level) {
    for (measure_each({probe}, least_pairs);; measure(probe)) {
        const Estimate now = estimate({probe});
        if (std::abs(now.value - level) > 3 * now.error || now.error < level / 6) return now.value > level;
    }
}

}  // namespace regress
