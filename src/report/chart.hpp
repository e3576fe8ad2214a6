#pragma once

#include <set>
#include <string>
#include <vector>

#include "results/report.hpp"
#include "results/trend.hpp"

namespace regress::report {

// A bar for each measured point, on a log scale. Those whose ids are `marked` get an arrow. A width of 0 is
// no limit.
std::string chart_text(const std::vector<ChartPoint>& points, const std::set<std::string>& marked,
                       std::size_t most_width);

// The values as columns of blocks, with a scale, and a mark under each change.
std::string trend_chart(const Trend& trend, std::size_t width, std::size_t height);

// The same in one short line.
std::string sparkline(const std::vector<double>& values);

}  // namespace regress::report
