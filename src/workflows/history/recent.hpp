// Whether anything has regressed in the newest commits that were measured.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "results/trend.hpp"
#include "workflows/history/commit_order.hpp"
#include "workflows/history/history.hpp"

namespace regress::history {

class RecentCommits {
public:
    // The query asks for the check. `stopped` has the titles of those that lack their newest results, and
    // `moved` of those that are worse on a new platform.
    RecentCommits(const std::vector<HistorySeries>& series, const CommitOrder& order, const TrendQuery& query,
                  std::vector<std::string> stopped, std::vector<std::string> moved);

    // For the trends of those series. Marks the changes that count.
    RecentCheck check(std::vector<Trend>& series,
                      const std::function<double(const Trend&)>& threshold_of) const;

private:
    RecentCheck gaps_;  // what is known before the trends are
    CommitAges ages_;   // if it is empty, each series counts its own commits
};

}  // namespace regress::history
