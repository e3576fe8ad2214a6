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
    Notes notes;
    std::string error;  // that ended it
};

// Searches for the causes of one row's change between the ends. Where the pairs run as built, each culprit
// that code layout could explain is then checked, as measure/layouts.hpp says.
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

        std::string on_row;  // " on NAME (METRIC)", where a job has several rows
        search::Effort effort;
    };

    // `pairs` are those that the row was judged on.
    RowSearch(Setup setup, Row row, std::vector<stats::Pair> pairs, std::uint64_t seed);

    // Throws OutOfBudget and Interrupted. What was found until then is kept.
    void run(stats::Alpha alpha);

    [[nodiscard]] const RowFindings& findings() const { return findings_; }

private:
    void search(stats::Alpha alpha);
    void keep(const search::CulpritSearch& search, const std::vector<search::Confirmation>& causes,
              bool is_explained);
    // False if the change is only layout.
    bool check_layouts(Culprit& culprit, search::PointPair points, stats::Alpha& alpha);

    Setup setup_;
    Row row_;
    std::vector<stats::Pair> pairs_;

    std::uint64_t seed_;
    bool has_links_ = false;
    RowFindings findings_;
};

}  // namespace regress::bisect
