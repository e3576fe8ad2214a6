#pragma once

#include <optional>
#include <vector>
#include "plan/job_parts.hpp"
#include "results/report.hpp"
#include "workflows/ci/base.hpp"

namespace regress::ci {

// Where the branch holds one commit, the gate's own pairs have confirmed it, and there is nothing to search.
// Absent otherwise. `regressed` are rows of those parts.
std::optional<Culprit> only_commit_as_culprit(const Base& base, const std::vector<plan::JobPart>& parts,
                                              const std::vector<Row>& regressed);

}  // namespace regress::ci
