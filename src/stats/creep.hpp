// A level that rises or falls over many values, none of which is a step. A ramp is fitted by least squares.
// It must explain the values far better than a level that wanders at random, or else span many times the
// noise.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "stats/change_points.hpp"

namespace regress::stats {

// Those among the values from `first` to before `end`, in order. Each goes from `earliest`, which is also its
// `index`, to `latest`.
std::vector<ChangePoint> find_creeps(std::span<const double> values, std::size_t first, std::size_t end,
                                     double threshold);

}  // namespace regress::stats
