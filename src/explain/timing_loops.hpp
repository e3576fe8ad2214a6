#pragma once

#include <optional>

#include "results/profile.hpp"
#include "util/regex.hpp"

namespace regress::explain {

// A harness that runs for a fixed time does fewer iterations of a slower benchmark, so seconds a run say
// nothing. This keeps only the stacks within a known harness's timing loop, and scales them to add up to
// `time_of_one`, which the harness reported. False, and nothing changes, if no stack is in such a loop.
// `own_loop` matches the name of another such loop.
bool scale_to_one_operation(Profile& profile, double time_of_one, const std::optional<Regex>& own_loop = {});

}  // namespace regress::explain
