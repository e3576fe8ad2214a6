#pragma once

#include <functional>
#include <vector>

#include "variants/family.hpp"

namespace regress {

struct Seconds {
    double wall = 0;
    double cpu = 0;
};

using Stopwatch = std::function<Seconds()>;

Seconds read_clocks();

// The time of one call of each workload: the median over batches that are long enough for the clock.
// The workloads take turns, a batch each, so that all meet the same noise.
std::vector<Seconds> time_calls(const std::vector<std::unique_ptr<Workload>>& workloads,
                                const Stopwatch& stopwatch = read_clocks);

}  // namespace regress
