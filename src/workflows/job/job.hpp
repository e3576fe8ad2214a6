// What all jobs have in common.
#pragma once

#include <deque>
#include <functional>

#include "measure/comparison.hpp"
#include "measure/recording.hpp"
#include "plan/job_parts.hpp"
#include "settings/option_resolver.hpp"
#include "workflows/job/runner_factory.hpp"

namespace regress::job {

// One planned benchmark on its way through a job. A side that is measured alone is its rows' side A.
struct Task {
    const plan::JobPart* part;
    const plan::Planned* planned;
    measure::Benchmark benchmark;    // until it is admitted
    std::optional<Failure> failure;  // of a build or a first run
    bool is_paired = false;
    std::size_t place = 0;                 // among the paired benchmarks, or the others
    std::vector<Row> rows;                 // once it has been measured
    std::vector<measure::Answer> answers;  // of a side that was measured alone

    // Whether that side's first run showed that it cannot run the command. A hang or a failed build does not.
    [[nodiscard]] bool cannot_run_on(std::size_t side) const { return failure && failure->side == side; }
};

struct JobPolicy {
    std::size_t samples =
        settings::defaults::samples;  // of a side that is measured alone, unless --runs says
    // Whether this regression decides the job, so that rows which look unchanged need not be settled.
    std::function<bool(const measure::MetricSpec&)> is_decided_by;
    double share_once_decided = 1;  // of a budget that the user gave
    bool explains_improvements = true;
};

// Builds and measures benchmarks within one budget and one alpha.
class Job {
public:
    enum class Sides : std::uint8_t { all, last };

    // All three outlive it. Further parts may be admitted, but these are built at once.
    Job(const settings::JobOptions& options, const std::vector<plan::JobPart>& parts, Report& report,
        Progress& progress);

    // Lets `choose` admit the tasks, measures them, and completes the report but for its rows.
    std::vector<Task> run(const JobPolicy& policy, const std::function<void()>& choose);

    // Builds the sides and makes their first runs. Absent if a suite turns out to have nothing to measure.
    std::optional<Task> prepare(const plan::JobPart& part, const plan::Planned& planned,
                                Sides sides = Sides::all);
    void admit(std::optional<Task> task);

    // The same, with a look before each benchmark that may fail it, or have its last side measured alone.
    // Refuses a suite whose sides have nothing in common.
    using Look = std::function<Sides(RunnerFactory&, const plan::JobPart&, const plan::Planned&)>;
    void admit_all(const Look& look = nullptr);

    [[nodiscard]] JobContext& context() { return context_; }

private:
    measure::Benchmark ready(const plan::JobPart& part, const plan::Planned& planned, Sides sides);
    void measure(const JobPolicy& policy);
    void measure_on_other_gpus(process::GpuModels& gpus, stats::Alpha alpha);
    void collect();
    void explain(const JobPolicy& policy);

    const settings::JobOptions* options_;
    const std::vector<plan::JobPart>* parts_;
    Report* report_;
    Progress* progress_;
    JobContext context_;
    std::deque<RunnerFactory> factories_;
    std::vector<Task> tasks_;
    std::optional<bool> opens_no_change_;  // of all benchmarks whose sides differ in their sources
    std::vector<measure::Benchmark> paired_;
    std::vector<measure::Benchmark> alone_;
    std::optional<measure::Comparison> comparison_;
    std::optional<measure::Recording> recording_;
    std::deque<std::pair<std::string, measure::Comparison>> other_gpus_;
};

// Measures all the parts, and adds their rows to the report, in order.
std::vector<Task> run_job(const settings::JobSpec& job, const std::vector<plan::JobPart>& parts,
                          Report& report, Progress& progress, const Job::Look& look = nullptr);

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
