#pragma once

#include <set>
#include <string>
#include <vector>

#include "results/report.hpp"

namespace regress {

// A bar for each measured point, on a log scale. Those whose ids are `marked` get an arrow.
std::string chart_text(const std::vector<ChartPoint>& points, const std::set<std::string>& marked);

}  // namespace regress
