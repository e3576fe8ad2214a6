// Corrections to a history. One that matches nothing is a UsageError.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "results/trend.hpp"

namespace regress::history {

using SeriesChoice = std::function<bool(const HistorySeries&)>;

// Its series join those that have the new name already. Gives the number of results that were renamed.
std::size_t rename_benchmark(std::vector<HistorySeries>& series, const SeriesChoice& is_chosen,
                             const std::string& old_name, const std::string& new_name);

// Takes out the results of these revisions or ranges, and gives them.
std::vector<HistorySeries> forget_commits(std::vector<HistorySeries>& series, const SeriesChoice& is_chosen,
                                          const std::vector<std::string>& revisions);

}  // namespace regress::history
