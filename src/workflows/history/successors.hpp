#pragma once

#include <string>
#include <vector>

#include "results/trend.hpp"
#include "settings/specs.hpp"
#include "workflows/history/commit_order.hpp"

namespace regress::history {

// A benchmark that gains or loses a parameter, or a table a column, would start a new series, and no step
// there could show. So the new one takes over the old one's points, as those of an earlier definition. Of
// several, the nearest in level does, and the old one stays too. The points are in order.
void join_successors(std::vector<HistorySeries>& series, const CommitOrder& order);

// The titles of the series that began within the newest commits, at a worse level than the one at which the
// benchmark ended on another platform. The code may be the cause as well as the platform.
std::vector<std::string> worse_on_a_new_platform(const std::vector<HistorySeries>& series,
                                                 const CommitAges& ages, std::size_t recent_commits,
                                                 const settings::RowSpec& rules);

}  // namespace regress::history
