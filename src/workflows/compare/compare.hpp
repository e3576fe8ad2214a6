#pragma once

#include "results/report.hpp"
#include "settings/specs.hpp"
#include "util/progress.hpp"

namespace regress::compare {

// A against B, both run now, in pairs.
Report compare(const settings::JobSpec& job, Progress& progress);

}  // namespace regress::compare
