// What the detectors of steps, creeps and jumps take for the noise of a series.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace regress::stats {

// A level must last this long, or at either end of the series, that long.
inline constexpr std::size_t least_run = 5;
inline constexpr std::size_t least_run_at_end = 3;

// Their logs, if all are above zero. Noise grows with the level, and not on a log scale.
std::vector<double> with_even_noise(std::span<const double> values);

// The standard deviation from one value to the next, which neither steps nor outliers inflate.
double noise_of(std::span<const double> values);

// On the noisier side of this place.
double noise_near(std::span<const double> values, std::size_t at, std::size_t near);

// Pulls a value in towards the median around it, or if it is far out, onto it. A running median keeps the
// edge of a step. It takes `least_run` values or more.
std::vector<double> without_outliers(std::span<const double> values, double usual_noise);

}  // namespace regress::stats
