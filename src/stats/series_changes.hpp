// All that has changed in a series of measurements: its steps, the creeps between them, and a jump at its
// end.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "stats/change_points.hpp"

namespace regress::stats {

struct SeriesChanges {
    std::vector<ChangePoint> steps;
    std::vector<ChangePoint> creeps;
    std::optional<ChangePoint> jump;
};

// Each kind in order. Changes smaller than the share `threshold` are left out. The values are finite.
SeriesChanges find_changes(std::span<const double> values, double threshold);

// Whether one commit's results, in the order of their measuring, go from one of the step's levels to the
// other. `values` is the series that has the step.
bool steps_among(std::span<const double> results, const ChangePoint& step, std::span<const double> values);

}  // namespace regress::stats
