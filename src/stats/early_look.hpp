// Judges pairs that are too few for the paired test, by assuming more than it does: that noise has the size
// which real machines show, or that a trimmed mean is about normal. The error rates are simulated, and not
// proved.
#pragma once

#include <span>

#include "stats/pair.hpp"
#include "stats/paired_test.hpp"

namespace regress::stats {

// How much worse B seems, as a log ratio: the smaller of the median pair's change and the change between each
// side's best run. A stall moves at most one of the two. There is at least one pair.
double apparent_harm(std::span<const Pair> pairs, Change worse);

// Whether B looks worse by more than the threshold, at about the level `params.alpha`.
bool looks_worse(std::span<const Pair> pairs, const TestParams& params);

}  // namespace regress::stats
