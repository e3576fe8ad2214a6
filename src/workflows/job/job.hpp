// What all jobs have in common.
#pragma once

#include <functional>
#include <vector>

#include "plan/job_parts.hpp"
#include "settings/option_resolver.hpp"
#include "workflows/job/runner_factory.hpp"

namespace regress::job {

struct JobPolicy {
    std::size_t samples =
        settings::defaults::samples;    // of each benchmark that is measured alone, unless --runs says
    double share_after_regression = 1;  // of a budget that the user gave, once a row has regressed

    // Called before each benchmark, with a factory for trial runs. If it returns false, the last side is
    // measured alone. A Failure fails the benchmark.
    std::function<bool(RunnerFactory&, const plan::JobPart&, const plan::Planned&)> inspect;
    bool is_decided_by_a_regression = false;  // so that rows which look unchanged need not be settled then
};

// Builds and measures the parts within one budget and one alpha, and adds their rows to the report, in order.
// A side that is measured alone is its rows' side A.
void run_job(const settings::JobOptions& job, const std::vector<plan::JobPart>& parts,
             const JobPolicy& policy, Report& report, Progress& progress);

// A report without rows yet, that states the job's threshold and alpha.
Report report_for(const settings::JobSpec& job);

// Samples one side, with nothing to judge it against.
Report measure_alone(const settings::JobSpec& job, Progress& progress);

// Adds what the job cost, and how its runs were made. Unless the job is to go on later, its builds may now
// leave the cache.
void close_report(Report& report, JobContext& job, bool will_go_on = false);

// The time is now, and the command is the one typed, with its seed.
Provenance provenance_of(const settings::OptionResolver& resolver, std::uint64_t seed);

}  // namespace regress::job
