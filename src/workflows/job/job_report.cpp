#include "workflows/job/job.hpp"

#include <fmt/chrono.h>

#include "measure/machine.hpp"
#include "process/run.hpp"
#include "util/ranges.hpp"
#include "workflows/job/job_planner.hpp"

namespace regress::job {

Report report_for(const settings::JobSpec& job) {
    return {.threshold =
                job.benchmarks.front().rows.threshold.share.value_or(settings::defaults::paired_threshold),
            .alpha = job.options.alpha};
}

std::vector<Task> run_job(const settings::JobSpec& job, const std::vector<plan::JobPart>& parts,
                          Report& report, Progress& progress, const Job::Look& look) {
    Job running(job.options, parts, report, progress);
    std::vector<Task> tasks = running.run({}, [&] { running.admit_all(look); });
    for (const Task& task : tasks) append(report.rows, task.rows);
    if (report.rows.empty()) plan::reject_empty(job.benchmarks, report);
    return tasks;
}

Report measure_alone(const settings::JobSpec& job, Progress& progress) {
    Report report;
    const std::vector<plan::JobPart> parts =
        JobPlanner(job.options, progress).plan_job(job, plan::plan_each, report);
    report.sides = {plan::label_of(parts, 0)};
    run_job(job, parts, report, progress);
    return report;
}

void close_report(Report& report, JobContext& job, bool will_go_on) {
    process::end_helpers();
    job.options->executor->release();
    if (build::BuildCache* cache = job.builder.cache_if_open()) {
        if (!will_go_on) cache->tidy();
        report.builds += cache->builds();
        report.notes.add(cache->notes());
    }
    report.has_budget_left = job.sampler.budget().affords(2);
    report.runs = job.sampler.budget().runs();
    report.seconds = job.sampler.budget().seconds();
    report.notes.add(job.sampler.notes);
    report.notes.add(job.sampler.node_check().notes(report.alpha));
    if (const auto summary = job.sampler.placer().summary()) report.notes.add(*summary);
}

Provenance provenance_of(const settings::OptionResolver& resolver, std::uint64_t seed) {
    std::vector<std::string> words = resolver.typed().words;
    if (!resolver.typed().has(option::seed))
        words.insert(words.begin() + 1, {"--seed", std::to_string(seed)});
    return {.version = REGRESS_VERSION,
            .date = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))),
            .command = "regress " + settings::printed_command(words),
            .seed = seed,
            .machine = resolver.executor().machine().value_or(measure::this_machine())};
}

}  // namespace regress::job
