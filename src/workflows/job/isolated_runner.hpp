// A verdict is about the user's change only if each side runs its own code.
#pragma once

#include "workflows/job/runner_factory.hpp"

namespace regress::job {

// The side's runner. Where the side could reach other code than its own, the runner has made its first run,
// traced. If that shows a cure, the job's search paths have it from then on. Otherwise TransientFailure names
// the file. `other` is a side that may have run already, and so shows how long a run takes.
measure::SideRunner isolated_runner(RunnerFactory& factory, const plan::Side& side,
                                    const plan::Planned& planned, const build::BuildTree& tree,
                                    const measure::SideRunner* other = nullptr);

// After another side has been built or has run: gives the runner the cures that came of that, and checks it
// again if a file that it uses has been written meanwhile.
void keep_isolated(measure::SideRunner& runner, RunnerFactory& factory, const plan::Side& side,
                   const plan::Planned& planned, const build::BuildTree& tree);

// Whether B's build or first run opened a file that differs from A's. Absent if the traces cannot tell. In a
// gate, that throws TransientFailure where it leaves room for a wrong pass.
std::optional<bool> opens_a_change(RunnerFactory& factory, const measure::SideRunner& b,
                                   const build::BuildTree& tree_of_a, const build::BuildTree& tree_of_b);

// Makes one traced run, whatever the budget, which leaves its files in the runner.
void trace_run(JobContext& job, measure::SideRunner& runner, const build::BuildTree& tree);

}  // namespace regress::job
