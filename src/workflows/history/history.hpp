#pragma once

#include <functional>
#include <optional>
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
// A row that failed is added as a failure. What goes wrong there becomes a note. Gives the added series that
// have values.
std::vector<HistorySeries> keep_in_history(Report& report, const settings::JobSpec& job,
                                           const settings::OptionSet& options);

// From a history, its export or a folder of exports, a CSV, or what another tracker has stored; "-" is
// standard input. Only a history or its export may be empty.
std::vector<HistorySeries> read_series_file(const std::string& file);

// A harness's results, as one point each for that commit. Without a platform they are this machine's, unless
// they name another CPU.
std::vector<HistorySeries> read_results_as_points(const std::string& file, const HistoryPoint& at,
                                                  const std::string& platform, const Machine& machine);

// Gives the number of new points. A direction is part of what a series is, so the other one would start a new
// series. Those that `is_meant` takes get `better`, in the history too. Without it, they get the history's,
// unless their file states one.
std::size_t import_series(std::vector<HistorySeries> series, const fs::path& history,
                          std::optional<Better> better,
                          const std::function<bool(const HistorySeries&)>& is_meant);

double threshold_of(const Trend& trend, const settings::RowSpec& rules);

// Whether --filter, --metric and --platform leave it in.
bool is_chosen(const HistorySeries& series, const settings::RowSpec& rules, const settings::JobOptions& job);

struct TrendQuery {
    std::string tip;                            // empty for HEAD
    std::optional<std::size_t> recent_commits;  // to check for a regression
    bool is_of_the_project = false;  // the series are, even if none has a commit that the repository knows
};

// Puts each series in the order of its commits, and finds its changes. With a repository that has the
// commits, a history's results count only if they are for the tip or an ancestor; a table's rows always do.
HistoryReport find_trends(std::vector<HistorySeries> series, const settings::RowSpec& rules,
                          const settings::JobOptions& job, const TrendQuery& query);

}  // namespace regress::history
