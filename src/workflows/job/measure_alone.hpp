#pragma once

#include <vector>

#include "workflows/job/job.hpp"

namespace regress {

// A task with one side for each definition.
std::vector<BenchmarkPlan> tasks_alone(const Definitions& definitions, std::vector<std::string>& notes);

// Samples one side, with nothing to judge it against. The samples are each row's side A.
void measure_alone(const std::vector<BenchmarkPlan>& tasks, Report& report, Progress& progress);

}  // namespace regress
