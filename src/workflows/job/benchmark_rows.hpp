#pragma once

#include "workflows/job/runner_factory.hpp"

namespace regress::job {

// A benchmark with its rows and the rules for judging them, but without runners. Each of the sides runs a
// suite once, to show which benchmarks it holds.
measure::Benchmark rows_for(const plan::Planned& planned, const std::vector<measure::SideRunner*>& sides,
                            RunnerFactory& factory);

// A side that does other work is no faster for it. Where the sides gave different answers, this adds a note,
// or fails the benchmark's rows.
void check_answers(const std::vector<measure::Answer>& a, const std::vector<measure::Answer>& b,
                   const settings::BenchmarkSpec& spec, std::vector<Row>& rows, Notes& notes);

}  // namespace regress::job
