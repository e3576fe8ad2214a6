// The samples of a runtime's own profiler, with when it took them.
#pragma once

#include "results/profile.hpp"

namespace regress::inline results {

// When and where a stack was seen.
struct Moment {
    int process = 0;
    int thread = 0;
    double time = 0;  // in seconds since 1970
    double length = 0;
};

struct TimedProfile {
    Profile profile;
    std::vector<Moment> moments;  // one for each stack
};

}  // namespace regress::inline results
