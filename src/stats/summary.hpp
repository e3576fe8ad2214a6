#pragma once

#include <span>

namespace regress::stats {

// All of these need at least one value.
double mean(std::span<const double> values);
double median(std::span<const double> values);
double median_distance(std::span<const double> values, double centre);

// The value below which `share` of them lie, interpolated between neighbours.
double quantile(std::span<const double> values, double share);

}  // namespace regress::stats
