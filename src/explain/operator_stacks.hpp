// Joins what PyTorch's profiler saw with the samples of the same run.
#pragma once

#include "results/operator_trace.hpp"

namespace regress::explain {

// When and where a sample was taken.
struct Moment {
    int process = 0;
    double time = 0;  // in seconds since 1970
};

// The operators' exact times replace the samples that fell within them. Those samples tell who called each.
// The others stay, so that the profile still covers the whole run. There is a moment for each stack.
Profile with_operators(const Profile& samples, const std::vector<Moment>& moments,
                       const std::map<int, OperatorTrace>& by_process);

}  // namespace regress::explain
