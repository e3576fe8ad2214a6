#include "workflows/bisect/metric_oracle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "results/metrics.hpp"
#include "results/units.hpp"
#include "util/strings.hpp"

namespace regress::bisect {

MetricOracle::MetricOracle(JournaledOracle& oracle, const measure::Benchmark& benchmark,
                           const measure::MetricSpec& spec, const SearchSpace& space, Progress& progress)
    : oracle_(&oracle), benchmark_(&benchmark), key_(spec.key), space_(&space), progress_(&progress) {}

search::BuildStatus MetricOracle::status(search::Point point) const {
    return lacking_.contains(point) ? search::BuildStatus::unusable : oracle_->status(point);
}

bool MetricOracle::build(search::Point point) {
    // A build can take an hour, and the line that rewrites itself is gone meanwhile.
    if (search_progress_.phase == search::SearchProgress::Phase::bisection && builds_at_once() == 1 &&
        oracle_->must_build(point))
        progress_->step(describe());
    if (time_left_ && oracle_->must_build(point)) time_left_->spend(costs().build);
    return !lacking_.contains(point) && oracle_->build(point);
}

void MetricOracle::build_ahead(const std::vector<search::Point>& points) {
    if (std::ranges::any_of(points, [&](search::Point point) { return oracle_->must_build(point); }))
        progress_->step(describe());
    oracle_->build_ahead(points);
}

void MetricOracle::expect_times_like(const Row& row) {
    const auto has_zero = [](const std::optional<Series>& side) {
        return !side || contains(side->samples, 0.0);
    };
    is_zero_broken_ = metrics::may_be_a_time(row.metric) && !has_zero(row.a) && !has_zero(row.b);
}

void MetricOracle::show(const search::SearchProgress& progress) {
    search_progress_ = progress;
    const search::Costs each = costs();
    const double seconds = progress.builds_left * each.build + progress.pairs_left * each.pair;
    if (!time_left_ && progress.phase == search::SearchProgress::Phase::bisection) {
        const auto builds = static_cast<std::size_t>(each.build > 0 ? progress.builds_left : 0);
        progress_->step(fmt::format(
            "That should take about {}{}, or {}.", builds > 0 ? count_of(builds, "build") + " and " : "",
            count_of(static_cast<std::size_t>(2 * progress.pairs_left), "run"), format_duration(seconds)));
    }
    (time_left_ ? *time_left_ : time_left_.emplace()).expect(seconds);
}

void MetricOracle::announce(search::PointPair points) {
    time_left_.emplace();
    progress_->step("Confirmed a change at " +
                    title_of(space_->candidate(space_->goes_back(points) ? points.a : points.b)));
}

// The search for another row may have run these points already.
measure::SamplePair MetricOracle::next_pair(search::PointPair points, search::Freshness freshness) {
    const auto& earlier = oracle_->earlier(points);
    std::size_t& seen = seen_[points];
    if (seen < earlier.size() && freshness == search::Freshness::any) return earlier[seen++];
    benchmark_->want({key_});
    auto samples =
        oracle_->run(points, oracle_->varies_layouts() ? std::optional(stats::LayoutDesign()) : std::nullopt);
    seen = earlier.size();
    if (time_left_) time_left_->spend(costs().pair);
    progress_->update([&] { return describe(); });
    return samples;
}

void MetricOracle::require_value(search::Point point, const measure::Sample& sample) {
    const bool is_zero = is_zero_broken_ && sample.values.contains(key_) && sample.values.at(key_) == 0;
    if (!sample.gaps.contains(key_) && !is_zero) return;
    lacking_.insert(point);
    oracle_->note_error(point, is_zero ? space_->side_of(point).name +
                                             " gave a time of zero, so it seems to have done no work"
                                       : sample.gaps.at(key_));
    throw search::Unusable(point);
}

stats::Pair MetricOracle::run(search::PointPair points, search::Freshness freshness) {
    for (;;) {
        const auto [a, b] = next_pair(points, freshness);
        require_value(points.a, a);
        require_value(points.b, b);
        if (a.values.contains(key_) && b.values.contains(key_)) return measure::pair_of(a, b, key_);
    }
}

search::SingleRun MetricOracle::next_single(const std::function<JournaledOracle::Single()>& take) {
    for (;;) {
        benchmark_->want({key_});
        const auto [point, sample, is_cold] = take();
        if (time_left_) {
            time_left_->spend(costs().pair / 2);
            progress_->update([&] { return describe(); });
        }
        if (sample.timed_out) return {.point = point, .timed_out = true};
        require_value(point, sample);
        if (sample.values.contains(key_)) return {point, sample.values.at(key_), is_cold};
    }
}

search::SingleRun MetricOracle::run_alone(search::Point point) {
    return next_single([&] { return oracle_->run_alone(point); });
}

search::SingleRun MetricOracle::run_either(search::PointPair points) {
    return next_single([&] { return oracle_->run_either(points); });
}

std::string MetricOracle::describe_bisection() const {
    const std::string time = format_duration(time_left_.value_or(TimeLeft()).seconds());
    if (search_progress_.phase == search::SearchProgress::Phase::measuring_residual)
        return fmt::format("about {} to see what is left to explain", time);
    // The name comes last, where a narrow terminal cuts the line.
    const std::string name = title_of(space_->candidate(search_progress_.likeliest));
    if (search_progress_.phase == search::SearchProgress::Phase::confirming)
        return fmt::format("1 suspect left, about {} to confirm {}", time, name);
    return fmt::format("{} left, about {} to go; likeliest is {}",
                       count_of(search_progress_.suspects, "suspect"), time, name);
}

}  // namespace regress::bisect
