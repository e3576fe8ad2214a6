#pragma once

#include "workflows/job/runner_factory.hpp"

namespace regress::job {

// A benchmark with its rows and the rules for judging them, but without runners. Each of the sides runs a
// suite once, to show which benchmarks it holds.
measure::Benchmark rows_for(const plan::Planned& planned, const std::vector<measure::SideRunner*>& sides,
                            RunnerFactory& factory);

}  // namespace regress::job
