// Every test works on log(B / A), where a slowdown and the speed-up that undoes it are mirror images.
#pragma once

#include <cstddef>
#include <optional>

#include "results/row.hpp"

namespace regress::stats {

// Stands for the infinite log ratio of something against zero.
constexpr double log_ratio_limit = 60;

// Log ratios this close are equal but for rounding.
constexpr double log_ratio_epsilon = 1e-12;

// For values of zero or more. Two zeros are a tie.
double log_ratio(double a, double b);

// The log ratios of a relative change of `fraction`, downwards and upwards.
Interval log_band(double fraction);

// A log ratio for the worse as a share of A: 0.2 for 1.2 times the time, or 0.8 times the rate. Never below
// zero.
double harm_as_share(double harm, Change worse);

// Sets the result's ratio and interval from their logs, leaving out whatever is unbounded.
void set_ratio(TestResult& result, double shift, std::optional<Interval> bounds);

// Up to an even number with two digits that count.
std::size_t rounded_runs(double runs);

// About how many more runs would settle a verdict, if `runs` gave these bounds and they narrow as 1/√runs.
std::size_t runs_to_settle(std::size_t runs, double shift, Interval bounds, double threshold);

}  // namespace regress::stats
