#pragma once

#include <vector>

#include "plan/sides.hpp"
#include "workflows/bisect/resumable_journal.hpp"

namespace regress {

// What makes two bisects the same job: all that decides what a run of a point gives. The budget, the
// threshold and the way through the points may differ, since a pair means the same under any of them.
ResumableJournal::Job journal_key(const BisectOptions& request, const BenchmarkSpec& spec, const Plan& plan,
                                  const std::vector<Side>& ends, Executor& executor);

}  // namespace regress
