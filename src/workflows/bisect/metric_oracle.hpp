#pragma once

#include <map>
#include <set>
#include <string>

#include "search/oracle.hpp"
#include "util/progress.hpp"
#include "workflows/bisect/journaled_oracle.hpp"
#include "workflows/bisect/search_space.hpp"

namespace regress {

// Narrows a benchmark's oracle to one of its metrics, and shows the user how the search is going.
class MetricOracle : public Oracle {
public:
    MetricOracle(JournaledOracle& oracle, const Benchmark& benchmark, const MetricSpec& spec,
                 const SearchSpace& space, Progress& progress);

    [[nodiscard]] BuildStatus status(Point point) const override;
    bool build(Point point) override;
    [[nodiscard]] std::size_t builds_at_once() const override { return oracle_->builds_at_once(); }
    void build_ahead(const std::vector<Point>& points) override;
    Pair run(PointPair points, Freshness freshness) override;
    [[nodiscard]] bool are_identical(PointPair points) const override {
        return oracle_->are_identical(points);
    }
    [[nodiscard]] bool timed_out(PointPair points) const override { return oracle_->timed_out(points); }
    [[nodiscard]] Costs costs() const override { return oracle_->costs(); }
    void show(const SearchProgress& progress) override { search_progress_ = progress; }

private:
    std::pair<Sample, Sample> next_pair(PointPair points, Freshness freshness);
    [[nodiscard]] std::string describe() const;

    JournaledOracle* oracle_;
    const Benchmark* benchmark_;
    std::string key_;
    const SearchSpace* space_;
    Progress* progress_;
    SearchProgress search_progress_;
    std::set<Point> lacking_;                // they run, but without this row
    std::map<PointPair, std::size_t> seen_;  // how many of the oracle's pairs
};

}  // namespace regress
