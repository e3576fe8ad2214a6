#pragma once

#include <vector>

#include "workflows/job/job.hpp"

namespace regress {

// For a job that compares or records.
Budget default_budget(const std::vector<BenchmarkPlan>& tasks);

// A limit that the user gives is strict, and replaces the whole default budget.
// The default is stretched to hold its `least_runs`.
Budget budget_for(const Settings& settings, Budget by_default);

// Cuts a budget that the user gave down to one of `parts` equal parts of what is left after `spent`.
void allot_budget(Settings& settings, const Report& spent, std::size_t parts);

}  // namespace regress
