// Joins what a runtime's own profiler saw with the samples of the same run, which end at the code that it
// compiled.
#pragma once

#include <set>

#include "results/timed_profile.hpp"

namespace regress::explain {

// Each sample of those processes keeps its time, and takes the stack that the runtime saw on its thread at
// about that moment. One without any function of the project is charged to `rest`, or is unattributed if the
// runtime told nothing of its process. What lies before the first of the project's functions in a process, or
// after the last, is mostly the work of the runtime's profiler, and is left out.
Profile with_runtime_stacks(const TimedProfile& samples, const std::set<int>& processes,
                            const std::vector<TimedProfile>& of_runtime, const std::string& rest);

}  // namespace regress::explain
