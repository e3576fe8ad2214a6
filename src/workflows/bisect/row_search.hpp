#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/report.hpp"
#include "search/culprit_search.hpp"
#include "search/single_run_search.hpp"
#include "workflows/bisect/metric_oracle.hpp"

namespace regress::bisect {

// What the search for one row's change has found.
struct RowFindings {
    std::vector<Culprit> culprits;
    std::vector<search::PointPair> points;  // of each culprit: its parent, and itself
    std::optional<Search> summary;
    Notes notes;
    std::string error;  // that ended it
};

// Searches for the causes of one row's change between the ends: by single runs if it is plain, and by pairs
// for whatever those leave. Where the runs are of the programs as built, each culprit that code layout could
// explain is checked, as measure/layouts.hpp says.
class RowSearch {
public:
    // All that these point to outlives the search.
    struct Setup {
        JournaledOracle* oracle;
        JournaledOracle::Shared* shared;
        SearchSpace* space;
        const measure::Benchmark* benchmark;
        const measure::MetricSpec* metric;
        Progress* progress;

        std::string on_row;  // " on NAME (METRIC)", where a job has several rows
        search::Effort effort;

        // Is called once, when the ends are known to differ that way and before anything is built.
        std::function<void(const Row&)> prepare;

        // Is given each culprit as soon as it stands, with its points and whether the row has regressed.
        std::function<void(Culprit&, search::PointPair, bool)> study;
    };

    RowSearch(Setup setup, stats::Alpha alpha, std::uint64_t seed);

    // These three throw OutOfBudget and Interrupted. What was found until then is kept.
    void warm_ends_up();

    // While the ends' test is still open: searches if its pairs look plain. True if that has answered
    // everything, so that the test need not go on.
    bool answer_early(const Row& so_far, const std::vector<stats::Pair>& pairs);

    // The test may stay open after `run`, to size the change.
    [[nodiscard]] bool may_answer_early(std::size_t pairs) const {
        return !has_run_ && singles_ && singles_->may_look(pairs);
    }

    // `pairs` are those that the row was judged on.
    void run(const Row& row, const std::vector<stats::Pair>& pairs);

    // The row of the ends, where a culprit's confirmation stands in for their test.
    [[nodiscard]] std::optional<Row> row_of_ends() const;

    [[nodiscard]] RowFindings& findings() { return findings_; }

private:
    void guarded(const std::function<void()>& work);
    void search_singly(const std::vector<stats::Pair>& pairs);
    void search_in_pairs(const std::vector<stats::Pair>& pairs);
    void begin();
    void examine(const search::Confirmation& cause, bool are_values_exact);
    [[nodiscard]] Culprit culprit_of(const search::Confirmation& cause, bool are_values_exact) const;
    [[nodiscard]] search::PointPair points_of(const search::Confirmation& cause) const;
    void keep(const search::SearchResult& outcome);
    // False if the change is only layout.
    bool check_layouts(Culprit& culprit, search::PointPair points);

    Setup setup_;
    Row row_;
    stats::Alpha alpha_;
    std::optional<stats::Alpha> for_checks_;  // from when the search has begun
    std::uint64_t seed_;
    MetricOracle oracle_;
    std::optional<search::SingleRunSearch> singles_;
    std::map<search::PointPair, std::optional<Culprit>> examined_;  // absent if its change is only layout
    Notes layout_notes_;
    bool has_links_ = false;
    bool has_run_ = false;
    RowFindings findings_;
};

}  // namespace regress::bisect
