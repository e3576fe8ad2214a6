#pragma once

#include "workflows/bisect/hunk_space.hpp"
#include "workflows/bisect/metric_oracle.hpp"

namespace regress::bisect {

// Goes on inside a culprit, to the smallest set of hunks that makes its change, and then undoes those at the
// bad end. It shares the job's budget, cache and journal.
class HunkSearch {
public:
    // All that these point to outlives the search.
    struct Setup {
        JournaledOracle::Shared* shared;  // of the search that found the culprit
        const plan::Planned* planned;
        const measure::Benchmark* benchmark;
        const measure::MetricSpec* metric;
        Progress* progress;
        JournaledOracle* oracle;  // that confirmed the culprit
    };

    // `points` are the culprit's parent and the culprit.
    HunkSearch(const Setup& setup, search::PointPair points, stats::Alpha alpha, std::uint64_t seed);

    // Fills in the culprit's hunks and its revert, or adds a note on why not. Throws OutOfBudget, Interrupted
    // and Failure.
    void run(Culprit& culprit, Notes& notes);

private:
    // A revert undoes all but those that are kept: the slow ones, and those that do not work without them.
    struct Split {
        search::MemberSet slow;
        search::MemberSet kept;
    };

    void find_and_confirm(Culprit& culprit, Notes& notes);
    [[nodiscard]] std::string progress_so_far() const;
    search::SetOutcome test(const search::MemberSet& hunks, search::Observations& observations);
    search::SetHints hints_for(const search::MemberSet& likely);
    Split split_hunks(search::SetHints& hints, search::Observations& observations);
    bool confirm(const search::MemberSet& slow, const search::MemberSet& kept, double size,
                 search::Confirmer& confirmer);
    Revert revert_keeping(const search::MemberSet& kept, const Row& row);
    Row compare(search::PointPair points, const Row& like);

    Setup setup_;
    stats::Alpha alpha_;
    std::uint64_t seed_;
    HunkSpace space_;
    JournaledOracle::Shared shared_;
    JournaledOracle journaled_;
    MetricOracle oracle_;
    std::optional<search::MemberSet> fewest_slow_;  // of the sets that were tried
};

}  // namespace regress::bisect
