#pragma once

#include "results/report.hpp"
#include "settings/settings.hpp"
#include "util/progress.hpp"

namespace regress {

// A against B, both run now, in pairs.
Report compare(const Definitions& definitions, Progress& progress);

// A report without rows yet, that states the job's threshold and alpha.
Report report_for(const Settings& settings, double default_threshold = defaults::paired_threshold);

}  // namespace regress
