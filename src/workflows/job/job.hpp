// What all jobs have in common.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "measure/sampler.hpp"
#include "plan/plan.hpp"
#include "results/report.hpp"
#include "settings/settings.hpp"
#include "workflows/job/runner_factory.hpp"

namespace regress {

// The benchmarks of one definition, and the side or sides to run them on.
struct BenchmarkPlan {
    const Settings* settings;
    Plan plan;
    std::vector<Side> sides;

    // Called before each benchmark, on a stage for trials. If it gives false, the last side is measured
    // alone. A Failure fails the benchmark.
    std::function<bool(RunnerFactory&, const BenchmarkPlan&, const Planned&)> inspect;
};

// A task for each definition, with `plan_for` it and no sides yet. One that has nothing to measure here is
// left out, with a note unless a filter asked for that. Never empty.
std::vector<BenchmarkPlan> plan_tasks(const Definitions& definitions,
                                      const std::function<Plan(const Settings&)>& plan_for,
                                      std::vector<std::string>& notes);

// A or B, for all the tasks together.
SideLabel label_of(const std::vector<BenchmarkPlan>& tasks, std::size_t side);

struct JobLimits {
    std::size_t samples = defaults::samples;  // of each benchmark that is measured alone
    double share_after_regression = 1;        // of a budget that the user gave, once a row has regressed
};

// Builds and measures the tasks within one budget and one alpha, and adds their rows to the report, in
// order. A side that is measured alone is its rows' side A.
void run_job(const std::vector<BenchmarkPlan>& tasks, const JobLimits& limits, Report& report,
             Progress& progress);

// Runs a job's work. Should a build fail or the user interrupt, the report says so, with a row for each of
// the plan's and no samples.
void attempt(Report& report, const Plan& plan, const std::function<void()>& work);

// Adds what the job cost, and how its runs were made. Unless the job is to go on later, its builds may now
// leave the cache.
void close_report(Report& report, Builder& builder, const Sampler& sampler, bool will_go_on = false);

}  // namespace regress
