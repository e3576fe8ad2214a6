#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "search/oracle.hpp"
#include "util/progress.hpp"
#include "workflows/bisect/journaled_oracle.hpp"
#include "workflows/bisect/search_space.hpp"
#include "workflows/bisect/time_left.hpp"

namespace regress::bisect {

// Narrows a benchmark's oracle to one of its metrics, and shows the user how the search is going.
class MetricOracle : public search::Oracle {
public:
    MetricOracle(JournaledOracle& oracle, const measure::Benchmark& benchmark,
                 const measure::MetricSpec& spec, const SearchSpace& space, Progress& progress);

    [[nodiscard]] search::BuildStatus status(search::Point point) const override;
    bool build(search::Point point) override;
    [[nodiscard]] std::size_t builds_at_once() const override { return oracle_->builds_at_once(); }
    void build_ahead(const std::vector<search::Point>& points) override;
    stats::Pair run(search::PointPair points, search::Freshness freshness) override;
    search::SingleRun run_alone(search::Point point) override;
    search::SingleRun run_either(search::PointPair points) override;
    [[nodiscard]] bool is_at_hand(search::Point point) const override { return oracle_->is_at_hand(point); }
    [[nodiscard]] bool are_identical(search::PointPair points) const override {
        return oracle_->are_identical(points);
    }
    [[nodiscard]] bool timed_out(search::PointPair points) const override {
        return oracle_->timed_out(points);
    }
    [[nodiscard]] search::Costs costs() const override { return oracle_->costs(); }
    void show(const search::SearchProgress& progress) override;
    void announce(search::PointPair points) override;

    // Where neither end of this row gives a time of zero, a point that does is broken.
    void expect_times_like(const Row& row);

    std::function<std::string()> describe = [this] { return describe_bisection(); };  // for the progress line

private:
    measure::SamplePair next_pair(search::PointPair points, search::Freshness freshness);
    search::SingleRun next_single(const std::function<JournaledOracle::Single()>& take);
    void require_value(search::Point point, const measure::Sample& sample);
    [[nodiscard]] std::string describe_bisection() const;

    JournaledOracle* oracle_;
    const measure::Benchmark* benchmark_;
    std::string key_;
    bool is_zero_broken_ = false;
    const SearchSpace* space_;
    Progress* progress_;
    search::SearchProgress search_progress_;
    std::optional<TimeLeft> time_left_;              // absent until a search has begun
    std::set<search::Point> lacking_;                // they run, but without this row
    std::map<search::PointPair, std::size_t> seen_;  // how many of the oracle's pairs
};

}  // namespace regress::bisect
