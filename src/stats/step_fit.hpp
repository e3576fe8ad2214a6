// The evidence for a step in one window of a series. It lies before value number `at`.
#pragma once

#include <cstddef>
#include <span>

namespace regress::stats {

// Each value is taken for noise around a level that may wander at random, by whatever amount fits best.
struct StepFit {
    double evidence = 0;  // twice the log of how much likelier the values are if the level also jumps
    double variance = 0;  // of the noise
    double memory = 0;    // about how many values on each side tell where the level stands
};

// The noise is taken to be no less than `least_variance`, which is above zero.
StepFit fit_step(std::span<const double> window, std::size_t at, double least_variance);

// Twice the log of how unlikely the values are as noise around a wandering level, less a constant.
double misfit_of_wandering(std::span<const double> values, double least_variance);

// The chance that ranks in random order part the two sides this clearly, in either direction.
double chance_of_ranks(std::span<const double> window, std::size_t at);

// The most that this chance may be in a series of that size. It is shared among the places and windows that
// are tried, and looser for the shortest series, whose ranks cannot show more.
double rank_limit(std::size_t size);

}  // namespace regress::stats
