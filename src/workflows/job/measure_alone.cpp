#include "workflows/job/measure_alone.hpp"

namespace regress {

std::vector<Task> tasks_alone(const Definitions& definitions, std::vector<std::string>& notes) {
    std::vector<Task> tasks = plan_tasks(definitions, plan_each, notes);
    for (Task& task : tasks) task.settings->origin.blame([&] { task.sides = {only_side(*task.settings)}; });
    return tasks;
}

void measure_alone(const std::vector<Task>& tasks, Report& report, Progress& progress) {
    report.sides = {label_of(tasks, 0)};
    run_job(tasks, {.samples = tasks.front().settings->samples.value_or(defaults::samples)}, report,
            progress);
}

}  // namespace regress
