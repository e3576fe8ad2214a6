#include "workflows/job/measure_alone.hpp"

namespace regress {

std::vector<BenchmarkPlan> tasks_alone(const Definitions& definitions, std::vector<std::string>& notes) {
    std::vector<BenchmarkPlan> tasks = plan_tasks(definitions, plan_each, notes);
    for (BenchmarkPlan& task : tasks)
        task.settings->origin.blame([&] { task.sides = {only_side(*task.settings)}; });
    return tasks;
}

void measure_alone(const std::vector<BenchmarkPlan>& tasks, Report& report, Progress& progress) {
    report.sides = {label_of(tasks, 0)};
    run_job(tasks, {.samples = tasks.front().settings->samples.value_or(defaults::samples)}, report,
            progress);
}

}  // namespace regress
