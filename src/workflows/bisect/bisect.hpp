#pragma once

#include "results/report.hpp"
#include "settings/settings.hpp"
#include "util/progress.hpp"
#include "workflows/bisect/bisect_options.hpp"

namespace regress {

// Compares the two ends, and searches between them for each benchmark and metric that differs.
// The report's provenance holds the seed that was used, which may be that of an earlier, unfinished job.
BisectReport bisect(const BisectOptions& request, const Definitions& definitions, Progress& progress);

}  // namespace regress
