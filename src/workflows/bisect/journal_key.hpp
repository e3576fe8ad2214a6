#pragma once

#include <vector>

#include "plan/sides.hpp"
#include "workflows/bisect/resumable_journal.hpp"

namespace regress::bisect {

// What makes two bisects the same job: all that decides what a run of a point gives. The budget, the
// threshold and the way through the points may differ, since a pair means the same under any of them.
ResumableJournal::Job journal_key(const settings::BisectOptions& request, const settings::BenchmarkSpec& spec,
                                  const plan::Plan& plan, const std::vector<plan::Side>& ends,
                                  process::Executor& executor);

}  // namespace regress::bisect
