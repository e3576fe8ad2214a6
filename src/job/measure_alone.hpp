#pragma once

#include "job/plan.hpp"
#include "job/settings.hpp"
#include "results/progress.hpp"
#include "results/report.hpp"

namespace regress {

// Samples one side, with nothing to judge it against. The samples are each row's side A.
Report measure_alone(const Settings& settings, const Plan& plan, Progress& progress);

}  // namespace regress
