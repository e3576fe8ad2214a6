#pragma once

#include <string>
#include <vector>

#include "results/report.hpp"
#include "results/trend.hpp"
#include "settings/specs.hpp"

namespace regress::history {

// The one that --history names, or else the project's. That lies outside the working tree, and worktrees
// share it.
fs::path history_file(const settings::OptionSet& options);

// Adds the medians of a finished job's sides to the history, for each that is a commit and was measured now.
// What goes wrong there becomes a note.
void keep_in_history(Report& report, const settings::JobSpec& job, const settings::OptionSet& options);

// From a history, its export or a folder of exports, a CSV or a graph server's JSON; "-" is standard input.
// Only a history or its export may be empty.
std::vector<HistorySeries> read_series_file(const std::string& file);

// A harness's results, as one point each for that commit.
std::vector<HistorySeries> read_results_as_points(const std::string& file, const HistoryPoint& at,
                                                  const std::string& platform);

// Puts each series in the order of its commits, and finds its changes. With a repository that has the
// commits, a history's results count only if they are for `tip` or an ancestor; a table's rows always do.
HistoryReport find_trends(std::vector<HistorySeries> series, const settings::RowSpec& rules,
                          const settings::JobOptions& job, const std::string& tip);

}  // namespace regress::history
