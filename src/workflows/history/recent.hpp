// Whether anything has regressed in the newest commits that were measured.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "results/trend.hpp"
#include "workflows/history/commit_order.hpp"
#include "workflows/history/history.hpp"

namespace regress::history {

class RecentCommits {
public:
    // The query asks for the check.
    RecentCommits(const std::vector<HistorySeries>& series, const CommitOrder& order,
                  const TrendQuery& query);

    // For the trends of those series. Marks the changes that count.
    RecentCheck check(std::vector<Trend>& series,
                      const std::function<double(const Trend&)>& threshold_of) const;

private:
    RecentCheck gaps_;  // what is known before the trends are

    // How many measured commits are newer than each, by the repository or else by their times. Empty if
    // neither orders them all, and each series then counts its own.
    std::unordered_map<std::string, std::size_t> ages_;
};

}  // namespace regress::history
