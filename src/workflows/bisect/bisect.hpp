#pragma once

#include "results/report.hpp"
#include "settings/specs.hpp"
#include "util/progress.hpp"

namespace regress::bisect {

// Compares the two ends, and searches between them for each benchmark and metric that differs.
// The report's provenance holds the seed that was used, which may be that of an earlier, unfinished job.
// `confirmed` are rows that have just regressed between these very ends, by a test with a margin.
BisectReport bisect(const settings::BisectOptions& request, const settings::JobSpec& job, Progress& progress,
                    const std::vector<Row>& confirmed = {});

}  // namespace regress::bisect
