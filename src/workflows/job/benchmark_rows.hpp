#pragma once

#include "workflows/job/runner_factory.hpp"

namespace regress {

// A benchmark with its rows and the rules for judging them, but without runners. Each of the sides runs a
// suite once, to show which benchmarks it holds.
Benchmark rows_for(const Planned& planned, const std::vector<SideRunner*>& sides, RunnerFactory& factory);

}  // namespace regress
