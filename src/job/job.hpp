// What all jobs have in common.
#pragma once

#include <cstddef>
#include <functional>

#include "job/plan.hpp"
#include "job/settings.hpp"
#include "job/stage.hpp"
#include "measure/sampler.hpp"
#include "results/report.hpp"

namespace regress {

// A limit that the user gives is strict, and replaces the whole default budget.
// The default is stretched to hold its `least_runs`.
Budget budget_for(const Settings& settings, Budget by_default);

// Runs a job's work. Should a build fail or the user interrupt, the report says so, with a row for each of
// the plan's and no samples.
void attempt(Report& report, const Plan& plan, const std::function<void()>& work);

// Adds what the job cost, and how its runs were made. Unless the job is to go on later, its builds may now
// leave the cache.
void close_report(Report& report, Stage& stage, const Sampler& sampler, bool will_go_on = false);

}  // namespace regress
