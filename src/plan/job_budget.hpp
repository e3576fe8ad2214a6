#pragma once

#include <vector>

#include "measure/budget.hpp"
#include "plan/job_parts.hpp"

namespace regress::plan {

// For a job that compares or records.
measure::Budget default_budget(const settings::JobOptions& job, const std::vector<JobPart>& parts);

// A limit that the user gives is strict, and replaces the whole default budget.
// The default is stretched to hold its `least_runs`.
measure::Budget budget_for(const settings::JobOptions& job, measure::Budget by_default);

// Cuts a budget that the user gave down to one of `shares` equal shares of what is left after `spent`.
void allot_budget(settings::JobOptions& job, const Report& spent, std::size_t shares);

}  // namespace regress::plan
