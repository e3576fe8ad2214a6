#pragma once

#include <string>
#include <vector>

#include "results/trend.hpp"
#include "settings/specs.hpp"

namespace regress::history {

// Puts each series in the order of its commits, and finds its changes. With a repository that has the
// commits, a history's results count only if they are for `tip` or an ancestor; a table's rows always do.
HistoryReport find_trends(std::vector<HistorySeries> series, const settings::RowSpec& rules,
                          const settings::JobOptions& job, const std::string& tip);

}  // namespace regress::history
