#pragma once

#include "results/report.hpp"
#include "settings/specs.hpp"
#include "util/progress.hpp"

namespace regress::bisect {

// Compares the two ends, and searches between them for each benchmark and metric that differs.
// The report's provenance holds the seed that was used, which may be that of an earlier, unfinished job.
BisectReport bisect(const settings::BisectOptions& request, const settings::JobSpec& job, Progress& progress);

}  // namespace regress::bisect
