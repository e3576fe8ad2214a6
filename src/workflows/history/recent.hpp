// Whether anything has regressed in the newest commits that were measured.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "results/trend.hpp"
#include "workflows/history/commit_order.hpp"
#include "workflows/history/history.hpp"

namespace regress::history {

class RecentCommits {
public:
    // The query asks for the check. `stopped` has the titles of those that lack their newest results.
    RecentCommits(const std::vector<HistorySeries>& series, const CommitOrder& order, const TrendQuery& query,
                  const settings::RowSpec& rules, std::vector<std::string> stopped);

    // For the trends of those series. Marks the changes that count.
    RecentCheck check(std::vector<Trend>& series) const;

private:
    const settings::RowSpec* rules_;
    RecentCheck gaps_;  // what is known before the trends are
    CommitAges ages_;   // if it is empty, each series counts its own commits
};

}  // namespace regress::history
