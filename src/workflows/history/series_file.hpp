#pragma once

#include <string>
#include <vector>

#include "results/trend.hpp"

namespace regress::history {

// From a history, its export, a CSV or a graph server's JSON; "-" is standard input. Only a history or its
// export may be empty.
std::vector<HistorySeries> read_series_file(const std::string& file);

// A harness's results, as one point each for that commit.
std::vector<HistorySeries> read_results_as_points(const std::string& file, const HistoryPoint& at,
                                                  const std::string& platform);

}  // namespace regress::history
