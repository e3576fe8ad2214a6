#pragma once

#include <vector>

#include "results/trend.hpp"
#include "workflows/history/commit_order.hpp"

namespace regress::history {

// A benchmark that gains or loses a parameter, or a table a column, would start a new series, and no step
// there could show. So the new one takes over the old one's points, as those of an earlier definition. Of
// several, the nearest in level does, and the old one stays too. The points are in order.
void join_successors(std::vector<HistorySeries>& series, const CommitOrder& order);

}  // namespace regress::history
