#include "workflows/compare/compare.hpp"

#include "measure/metrics.hpp"
#include "process/shell.hpp"
#include "workflows/job/job.hpp"

namespace regress {
namespace {

// Things about the two sides that the user may not have meant.
std::vector<std::string> cautions(const Settings& settings, const Plan& plan) {
    const Planned& first = plan.front();
    const std::string& a = first.subjects.front();
    const std::string& b = first.subjects.back();
    if (a == b && !set_up_differs(settings))
        return {"Both sides are the same, so this measures only the machine's noise."};
    const bool from_outside =
        !first.is_variant() && !settings.harness && first.metrics.front().name != metrics::extracted;
    if (from_outside && plain_words(a).has_value() != plain_words(b).has_value()) {
        return {std::string("Only side ") + (plain_words(a) ? "B" : "A") +
                " needs a shell, whose start counts against it."};
    }
    return {};
}

}  // namespace

Report report_for(const Settings& settings, double default_threshold) {
    return {.threshold = settings.threshold.value_or(default_threshold), .alpha = settings.alpha};
}

Report compare(const Definitions& definitions, Progress& progress) {
    Report report = report_for(definitions.front());
    std::vector<BenchmarkPlan> tasks = plan_tasks(definitions, plan_pairs, report.notes);
    for (BenchmarkPlan& task : tasks) {
        task.settings->origin.blame([&] { task.sides = two_sides(*task.settings); });
        for (const std::string& caution : cautions(*task.settings, task.plan))
            report.notes.push_back(tasks.size() > 1 ? task.settings->label + ": " + caution : caution);
    }
    report.sides = {label_of(tasks, 0), label_of(tasks, 1)};
    run_job(tasks, {}, report, progress);
    return report;
}

}  // namespace regress
