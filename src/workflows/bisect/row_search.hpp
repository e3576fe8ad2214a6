#pragma once

#include <string>
#include <vector>
#include "results/report.hpp"
#include "search/culprit_search.hpp"
#include "workflows/bisect/journaled_oracle.hpp"

namespace regress::bisect {

// What the search for one row's change has found.
struct RowFindings {
    std::vector<Culprit> culprits;
    std::vector<search::PointPair> points;  // of each culprit: its parent, and itself
    std::optional<Search> summary;
    std::vector<std::string> notes;
    std::string error;  // that ended it
};

// Searches for the causes of one row's change between the ends. A change of the size that code layout can
// have is searched over layouts where links are quick, and otherwise each such culprit is checked over a few.
class RowSearch {
public:
    // All that these point to outlives the search.
    struct Setup {
        JournaledOracle* oracle;
        JournaledOracle::Shared* shared;
        SearchSpace* space;
        const measure::Benchmark* benchmark;
        const measure::MetricSpec* metric;
        const plan::Planned* planned;
        Progress* progress;
        stats::TestParams params;  // with the row's share of alpha
        std::string on_row;        // " on NAME (METRIC)", where a job has several rows
        search::Effort effort;
    };

    // `as_built` are the pairs of the ends without padding, and `pairs` those that the row was judged on.
    RowSearch(Setup setup, Row row, std::vector<stats::Pair> pairs, std::vector<stats::Pair> as_built,
              std::uint64_t seed);

    // Throws OutOfBudget and Interrupted. What was found until then is kept.
    void run();

    [[nodiscard]] const RowFindings& findings() const { return findings_; }

private:
    [[nodiscard]] bool minds_layout() const;
    const measure::LayoutPlan& layout_plan() const;  // NOLINT(modernize-use-nodiscard)
    stats::LayoutTest test_over_layouts(search::PointPair points, const stats::TestParams& params,
                                        stats::LayoutDesign design);
    void search_in_the_best_way();
    void search(const search::EndsComparison& ends, bool samples_layouts);
    void keep(const search::CulpritSearch& search, const std::vector<search::Confirmation>& causes,
              bool is_explained, bool sampled_layouts);
    void check_culprits_over_layouts();

    Setup setup_;
    Row row_;
    std::vector<stats::Pair> pairs_;
    std::vector<stats::Pair> as_built_;
    std::uint64_t seed_;
    RowFindings findings_;
};

}  // namespace regress::bisect
