#pragma once

#include <functional>
#include <span>
#include <vector>

#include "measure/budget.hpp"
#include "plan/sides.hpp"

namespace regress::plan {

// What one benchmark spec adds to a job: its benchmarks, and the side or sides to run them on.
struct JobPart {
    const settings::BenchmarkSpec* spec;
    Plan plan;
    std::vector<Side> sides;
};

using PlanFor = std::function<Plan(const settings::BenchmarkSpec&)>;

// A part for each spec that has something to measure here, and the report has the others as omitted.
std::vector<JobPart> plan_parts(std::span<const settings::BenchmarkSpec> specs, const PlanFor& plan_for,
                                Report& report);

// Refuses a job that has nothing at all to measure, with the first benchmark's reason.
[[noreturn]] void reject_empty(std::span<const settings::BenchmarkSpec> specs, const Report& report);

// Has the report say why, unless a flag asked for just that.
void omit(const settings::BenchmarkSpec& spec, const NothingToMeasure& nothing, Report& report);

// A or B, for all the parts together.
SideLabel label_of(const std::vector<JobPart>& parts, std::size_t side);

// For a job that compares or records.
measure::Budget default_budget(const settings::JobOptions& job, const std::vector<JobPart>& parts);

// A limit that the user gives is strict, and replaces the whole default budget.
// The default is stretched to hold its `least_runs`.
measure::Budget budget_for(const settings::JobOptions& job, measure::Budget by_default);

// Cuts a budget that the user gave down to one of `shares` equal shares of what is left after `spent`.
void allot_budget(settings::JobOptions& job, const Report& spent, std::size_t shares);

}  // namespace regress::plan
