#pragma once

#include <span>

namespace regress::stats {

// All of these need at least one value.
double mean(std::span<const double> values);
double median(std::span<const double> values);
double median_distance(std::span<const double> values, double centre);

// One value for a process's repetitions: their median, moved by those far from it as they would move the
// mean. The outer tenths do not count, so stalls that are that rare leave the median as it is.
double median_with_stalls(std::span<const double> values);

// The value below which `share` of them lie, interpolated between neighbours.
double quantile(std::span<const double> values, double share);

}  // namespace regress::stats
