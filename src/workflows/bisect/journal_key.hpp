#pragma once

#include <vector>

#include "workflows/bisect/bisect_options.hpp"
#include "workflows/bisect/resumable_journal.hpp"
#include "workflows/job/runner_factory.hpp"

namespace regress {

// What makes two bisects the same job: all that decides what a run of a point gives. The budget, the
// threshold and the way through the points may differ, since a pair means the same under any of them.
ResumableJournal::Job journal_key(const BisectOptions& request, const Settings& settings, const Plan& plan,
                                  const std::vector<Side>& ends, const RunnerFactory& factory);

}  // namespace regress
