#pragma once

#include "workflows/job/runner_factory.hpp"

namespace regress::job {

// A verdict is about the user's change only if each side runs its own code.

// The side's runner. Where the side could reach other code than its own, the runner has made its first run,
// traced. If that shows a cure, the job's search paths have it from then on. Otherwise TransientFailure names
// the file. `other` is a side that may have run already, and so shows how long a run takes.
measure::SideRunner isolated_runner(RunnerFactory& factory, const plan::Side& side,
                                    const plan::Planned& planned, const build::BuildTree& tree,
                                    const measure::SideRunner* other = nullptr);

// Makes one traced run, whatever the budget, which leaves its files in the runner.
void trace_run(JobContext& job, measure::SideRunner& runner, const build::BuildTree& tree,
               const measure::SideRunner* other = nullptr);

}  // namespace regress::job
