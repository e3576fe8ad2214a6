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

void MetricOracle::announce(search::PointPair points) {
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
    progress_->update([&] { return describe(); });
    return samples;
}

stats::Pair MetricOracle::run(search::PointPair points, search::Freshness freshness) {
    for (;;) {
        const auto [a, b] = next_pair(points, freshness);
        for (const auto& [point, sample] : {std::pair(points.a, &a), std::pair(points.b, &b)}) {
            const bool is_zero =
                is_zero_broken_ && sample->values.contains(key_) && sample->values.at(key_) == 0;
            if (!sample->gaps.contains(key_) && !is_zero) continue;
            lacking_.insert(point);
            oracle_->note_error(point, is_zero ? space_->side_of(point).name +
                                                     " gave a time of zero, so it seems to have done no work"
                                               : sample->gaps.at(key_));
            throw search::Unusable(point);
        }
        if (a.values.contains(key_) && b.values.contains(key_)) return measure::pair_of(a, b, key_);
    }
}

std::string MetricOracle::describe_bisection() const {
    const search::Costs each = costs();
    const std::string time =
        format_duration(search_progress_.builds_left * each.build + search_progress_.pairs_left * each.pair);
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
