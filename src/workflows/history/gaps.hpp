// Where a series has no value to judge: its runs failed, or it is missing while others go on.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "results/trend.hpp"
#include "workflows/history/commit_order.hpp"

namespace regress::history {

// Scripts write 0 or -1 for a run that failed, which would pass for an improvement. The points are in order.
void fail_impossible_values(HistorySeries& series);

// One that has only just stopped may be failing. After twice the commits that are checked, it was removed.
inline bool is_retired(std::size_t age, std::size_t recent_commits) {
    return age / 2 >= recent_commits;
}

// The titles of the series that lack their newest results, and are not retired.
struct Gaps {
    std::vector<std::string> failing;
    std::vector<std::string> missing;  // for more of their platform's commits than ever before
};

// The points are in order, and hold the failures.
Gaps find_gaps(const std::vector<HistorySeries>& series, const CommitOrder& order,
               std::size_t recent_commits);

}  // namespace regress::history
