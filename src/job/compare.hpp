#pragma once

#include "job/settings.hpp"
#include "results/progress.hpp"
#include "results/report.hpp"

namespace regress {

// A against B, both run now, in pairs.
Report compare(const Settings& settings, Progress& progress);

}  // namespace regress
