// Joins what PyTorch's profiler saw with the samples of the same run.
#pragma once

#include "results/operator_trace.hpp"
#include "results/timed_profile.hpp"

namespace regress::explain {

// The operators' exact times replace the samples that fell within them. Those samples tell who called each.
// The others stay, so that the profile still covers the whole run.
Profile with_operators(const TimedProfile& timed, const std::map<int, OperatorTrace>& by_process);

}  // namespace regress::explain
