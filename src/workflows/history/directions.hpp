// What --better does to the series of a history.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "results/trend.hpp"

namespace regress::history {

// To the series that are meant, and to those of the same benchmark and metric that they may continue.
void apply_better(std::vector<HistorySeries>& series, std::optional<Better> asked,
                  const std::function<bool(const HistorySeries&)>& is_meant);

}  // namespace regress::history
