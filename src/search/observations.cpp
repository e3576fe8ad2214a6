#include "search/observations.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <numbers>

#include "stats/log_ratio.hpp"
#include "stats/summary.hpp"
#include "util/ranges.hpp"

namespace regress::search {
namespace {

// Fewer could all be outliers.
constexpr std::size_t least_pairs = 5;

constexpr std::size_t scatter_window = 16;

// For whether a change is there.
constexpr double odds_to_dismiss = 0.06;
constexpr double errors_to_accept = 3.5;

// A change past a factor of 1.5. Its two sides do different work, which a busy machine slows unequally.
constexpr double large_step = 0.4;

// The median distance, unless the shorter ones show a far narrower core, as where the noise has two modes.
double core_of(std::span<const double> distances) {
    return std::min(stats::median(distances), 3.2 * stats::quantile(distances, 0.25));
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
double outlyingness_of(const stats::Pair& pair, std::vector<double>& mean_logs) {
    constexpr std::size_t window = 8;
    if (mean_logs.size() == window) mean_logs.erase(mean_logs.begin());
    mean_logs.push_back(std::log(std::max(pair.a * pair.b, std::numeric_limits<double>::min())) / 2);
    // Stalls raise a time and lower a rate.
    const double undisturbed =
        stats::quantile(mean_logs, stats::mean(mean_logs) >= stats::median(mean_logs) ? 0.25 : 0.75);
    return std::min(std::abs(mean_logs.back() - undisturbed), stats::log_ratio_limit);
}

}  // namespace

Observations::Observations(Oracle& oracle, const EndsComparison& ends, double threshold, std::uint64_t seed)
    : oracle_(&oracle), ends_(ends.points), direction_(ends.result.change), random_(seed) {
    const double sign = direction_ == Change::up ? 1 : -1;
    std::vector<double> changes = transformed(
        ends.pairs, [&](const stats::Pair& pair) { return sign * stats::log_ratio(pair.a, pair.b); });
    const double least = std::max(std::log1p(threshold), 1e-9);
    size_ = std::max(
        least, ends.result.ratio ? sign * stats::log_ratio(1, *ends.result.ratio) : stats::median(changes));
    least_size_ = threshold > 0 ? least : size_ / 20;
    if (ends.result.some_runs_only || is_in_stalls(changes, size_)) {
        least_noise_ = std::max(least, stats::mean(changes));
        size_ = least_noise_ / 2;
        least_size_ = std::max(least_size_, size_ / 2);
    }
    stats::Dither clock(0);
    for (const stats::Pair& pair : ends.pairs) clock.log_ratio_of(pair.a, pair.b);
    const double tick = clock.tick() > 0 ? clock.tick() / std::max(ends.pairs.front().a, clock.tick()) : 0;
    // Where the change lies in the stalls, or in a coarse clock's ticks, it is the odd pairs that tell.
    discounts_outliers_ = least_noise_ == 0 && tick < size_ / 4;
    noise_ = stats::NoiseScale(size_);
    order_effect_ = stats::OrderEffect(least_size_);
    for (const stats::Pair& pair : ends.pairs) record(ends_, pair);
}

stats::Pair Observations::measure(PointPair points, Freshness freshness) {
    const stats::Pair pair = oracle_->run(points, freshness);
    record(points, pair);
    return pair;
}

double Observations::noise() const {
    constexpr std::size_t least_for_a_core = 8;
    const auto recent = std::span(scatter_).last(std::min(scatter_.size(), 2 * scatter_window));
    const double noise =
        recent.size() < least_for_a_core ? noise_.value() : std::min(noise_.value(), core_of(recent));
    return std::max(noise, least_noise_);
}

void Observations::record(PointPair points, const stats::Pair& pair) {
    Record& own = records_.try_emplace(points, Record{stats::Dither(random_.next())}).first->second;
    const double seen = (direction_ == Change::up ? 1 : -1) * own.dither.log_ratio_of(pair.a, pair.b);
    const double value = order_effect_.corrected(seen, pair.order);
    // Across a step every pair would look like an outlier, so each pair of points keeps a window of its own
    // too.
    constexpr std::size_t least_in_a_window = 4;
    const double among_own = outlyingness_of(pair, own.mean_logs);
    double outlyingness = size_ > large_step ? among_own : outlyingness_of(pair, mean_logs_);
    if (own.mean_logs.size() >= least_in_a_window) outlyingness = std::min(outlyingness, among_own);
    if (!discounts_outliers_) outlyingness = 0;
    all_.push_back({points, value,
                    discounts_outliers_ ? std::hypot(0.5 * noise(), 0.4 * outlyingness) : noise(),
                    outlyingness});
    // Two pairs of the same points differ by noise alone, wherever the culprit is.
    if (!own.values.empty()) {
        const double difference = (value - own.log_ratios.back()) / std::numbers::sqrt2;
        const std::size_t recent = std::min(own.log_ratios.size(), scatter_window);
        order_effect_.add(seen - stats::median(std::span(own.log_ratios).last(recent)), pair.order);
        noise_.add(difference);
        scatter_.push_back(std::abs(difference));
    }
    if (!scatter_.empty()) {
        // The latest differences lie around the pair that is half a window back, and are the best guess
        // since.
        const double scatter = core_of(std::span(scatter_).last(std::min(scatter_.size(), scatter_window)));
        const std::size_t recent = scatter_.size() < scatter_window ? all_.size() : scatter_window / 2;
        for (PairObservation& each : std::span(all_).last(recent))
            each.scatter = std::hypot(scatter, 2 * each.outlyingness);
    }
    own.values.push_back(pair);
    own.log_ratios.push_back(value);
    fit_.reset();
    fit_without_large_steps_.reset();
}

const std::vector<stats::Pair>& Observations::values(PointPair points) const {
    static const std::vector<stats::Pair> none;
    const auto found = records_.find(points);
    return found != records_.end() ? found->second.values : none;
}

double Observations::pairs_to_tell(double size) const {
    return 1 + 20 * std::pow(std::max(noise_.value(), least_noise_) / size, 2);
}

RobustFit Observations::fit(std::span<const PairObservation> observed) const {
    // A window can be quiet by luck.
    const double scatter = 0.7 * (scatter_.empty() ? size_ : core_of(scatter_));
    return {observed, std::max({scatter, 2 * least_noise_, least_size_ / 8})};
}

const RobustFit& Observations::whole_fit() const {
    return fit_ ? *fit_ : fit_.emplace(fit(all_));
}

bool Observations::is_large_step(PointPair points) const {
    return size_ > large_step && std::abs(whole_fit().rise_of(points)) > large_step;
}

// The same sum written without any large step, if that is possible. For example, the ends' change less a
// large step is the change before that step plus the change after it.
std::optional<Contrast> Observations::flattened(const Contrast& contrast) const {
    const auto has_large_step = [&](const Contrast& point_pairs) {
        return std::ranges::any_of(point_pairs, [&](PointPair points) { return is_large_step(points); });
    };
    if (!has_large_step(contrast)) return contrast;
    Contrast flat = whole_fit().flattest(contrast);
    return has_large_step(flat) ? std::nullopt : std::optional(std::move(flat));
}

// Pairs across a large step may not add up, so they are left out where the other pairs can answer.
const RobustFit& Observations::fit_for(const Contrast& contrast) const {
    constexpr double unlinked = 1;
    if (size_ <= large_step || !flattened(contrast)) return whole_fit();
    if (!fit_without_large_steps_) {
        std::vector<PairObservation> flat;
        std::ranges::copy_if(all_, std::back_inserter(flat),
                             [&](const PairObservation& seen) { return !is_large_step(seen.points); });
        fit_without_large_steps_ = fit(flat);
    }
    return fit_without_large_steps_->of(contrast).error < unlinked ? *fit_without_large_steps_ : whole_fit();
}

Estimate Observations::estimate(const Contrast& contrast) const {
    return fit_for(contrast).of(contrast);
}

std::pair<double, std::optional<double>> Observations::reported(const Contrast& contrast) const {
    constexpr double most_sway = 0.45;
    for (const RobustFit* each : {&fit_for(contrast), &whole_fit()}) {
        const Estimate found = each->of(contrast);
        if (each->largest_sway(contrast) <= most_sway) return {found.value, found.error};
    }
    return {whole_fit().of(contrast).value, std::nullopt};
}

// The Bayes factor of a change that matters against none, with a log-uniform prior on its size.
double Observations::odds_of_change(Estimate estimate) const {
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

void Observations::measure_each(const Contrast& contrast, std::size_t pairs) {
    for (const PointPair points : contrast) {
        while (values(points).size() + values(points.reversed()).size() < pairs) measure(points);
    }
}

std::optional<double> Observations::measure_until_decided(const Contrast& asked) {
    constexpr std::size_t most_pairs_for_a_small_residual = 100;
    const std::size_t pairs_to_give_up = all_.size() + most_pairs_for_a_small_residual;
    oracle_->show(
        {.phase = SearchProgress::Phase::measuring_residual, .pairs_left = pairs_to_tell(size_ / 3)});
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
        if (all_.size() >= pairs_to_give_up && at_most < size_ / 10 && now.value < 2 * now.error) {
            overlooked_ = std::max(overlooked_, at_most);
            return std::nullopt;
        }
        measure_most_telling(contrast);
    }
}

void Observations::measure_most_telling(const Contrast& contrast) {
    const PointPair points = fit_for(contrast).most_telling(contrast);
    // A fit takes time in proportion to the pairs so far.
    for (std::size_t pairs = 1 + all_.size() / 128; pairs > 0; --pairs)
        measure(values(points).empty() ? points.reversed() : points);
}

std::optional<double> Observations::measure_residual(const Contrast& residual, Effort effort) {
    constexpr double minor_change = 0.15;
    if (effort == Effort::thorough) return measure_until_decided(residual);
    if (!pairs_for_first_cause_) pairs_for_first_cause_ = all_.size();
    const std::size_t pairs_to_give_up = all_.size() + *pairs_for_first_cause_;
    for (;;) {
        const Contrast contrast = flattened(residual).value_or(residual);
        // What was inferred across a large step is too rough to show a smaller change.
        if (contrast != residual && effort != Effort::first && !are_values_exact()) measure_each(contrast, 2);
        const Estimate now = estimate(contrast);
        // An evident change the other way may be an outlier among few pairs, so it gets the full search too.
        const bool is_evident = std::abs(now.value) > std::max(least_size_, least_size_ / 2 + 2 * now.error);
        if (is_evident && effort != Effort::first) return measure_until_decided(residual);
        if (odds_of_change({std::max(now.value, -now.error), now.error}) < odds_to_dismiss)
            return std::nullopt;
        const double at_most = std::max(now.value, 0.0) + errors_to_accept * now.error;
        if (effort == Effort::first || at_most < std::min(size_ / 4, minor_change) ||
            all_.size() >= pairs_to_give_up) {
            overlooked_ = std::max(overlooked_, std::min(at_most, size_));
            return std::nullopt;
        }
        oracle_->show({.phase = SearchProgress::Phase::measuring_residual,
                       .pairs_left = static_cast<double>(pairs_to_give_up - all_.size())});
        measure_most_telling(contrast);
    }
}

bool Observations::are_values_exact() const {
    constexpr std::size_t least_repeats = 16;
    std::map<Point, double> levels;
    const auto repeats = [&](Point point, double value) {
        return levels.try_emplace(point, value).first->second == value;
    };
    for (const auto& [points, record] : records_) {
        for (const stats::Pair& pair : record.values) {
            if (!repeats(points.a, pair.a) || !repeats(points.b, pair.b)) return false;
        }
    }
    return 2 * all_.size() >= levels.size() + least_repeats;
}

bool Observations::exceeds(PointPair points, double level) {
    for (measure_each({points}, least_pairs);; measure(points)) {
        const Estimate now = estimate({points});
        if (std::abs(now.value - level) > 3 * now.error || now.error < level / 6) return now.value > level;
    }
}

std::set<Point> Observations::measured_points() const {
    std::set<Point> points;
    for (const auto& [pair, record] : records_) points.insert({pair.a, pair.b});
    return points;
}

}  // namespace regress::search
