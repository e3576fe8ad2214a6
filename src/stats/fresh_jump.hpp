// A jump in the newest values of a series, which are too few to tell a new level from outliers. They must lie
// far outside the noise, and well beyond where the series has lately strayed for as long.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "stats/change_points.hpp"

namespace regress::stats {

// `starts` has the first index of each level so far, 0 included.
std::optional<ChangePoint> find_fresh_jump(std::span<const double> values,
                                           std::span<const std::size_t> starts, double threshold);

}  // namespace regress::stats
