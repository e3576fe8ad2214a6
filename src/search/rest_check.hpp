// Whether one confirmed step accounts for the change between the ends, from a few single runs. Each end is
// set against the point on its own side of the step, since the step's size may be far off.
#pragma once

#include <cstddef>
#include <cstdint>

#include "search/run_log.hpp"

namespace regress::search {

// All sizes are logs, signed as the RunLog's.
struct RestCheck {
    PointPair ends;
    PointPair cause;
    double step = 0;
    double step_of_ends = 0;  // as a first look at them had it
    double least = 0;         // the smallest change that matters
    double unit = 0;          // of an OffsetPosterior
    std::size_t first = 0;    // the readings before this one may match by chance, as the machine has moved
    std::uint64_t seed = 0;
};

struct Rest {
    bool is_minor = false;
    bool adds_to_the_step = false;  // so that the bad end surely has the step
    double size = 0;
    double error = 0;       // that its size is unlikely to exceed
    double overlooked = 0;  // the largest that is not unlikely, if that matters; else 0
};

Rest check_rest(const RestCheck& check, RunLog& log);

}  // namespace regress::search
