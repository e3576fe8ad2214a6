#pragma once

#include <vector>

#include "results/trend.hpp"

namespace regress::history {

// A definition that follows another continues its series. One that was measured over the same commits as
// another is a benchmark of its own, whatever its name. The points are in order.
std::vector<HistorySeries> part_by_definition(HistorySeries series);

}  // namespace regress::history
