#include "workflows/job/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>

#include "util/errors.hpp"
#include "util/strings.hpp"

namespace regress {
namespace {

void note_absent_devices(const BenchmarkPlan& task, std::vector<std::string>& notes) {
    if (!task.settings->skips_absent_devices || task.settings->filter) return;
    for (const std::string& device : task.settings->devices) {
        const auto runs_there = [&](const Planned& planned) {
            return RowChoice{.device = device}.takes(planned.id, "");
        };
        const std::string note = fmt::format("Nothing was measured on {}, which this machine lacks.", device);
        if (device != "all" && std::ranges::none_of(task.plan, runs_there) &&
            std::ranges::count(notes, note) == 0)
            notes.push_back(note);
    }
}

}  // namespace

std::vector<BenchmarkPlan> plan_tasks(const Definitions& definitions,
                                      const std::function<Plan(const Settings&)>& plan_for,
                                      std::vector<std::string>& notes) {
    std::vector<BenchmarkPlan> tasks;
    std::exception_ptr first_refusal;
    for (const Settings& settings : definitions) {
        settings.origin.blame([&] {
            try {
                tasks.push_back({&settings, plan_for(settings)});
                note_absent_devices(tasks.back(), notes);
            } catch (const NothingToMeasure& nothing) {
                if (!first_refusal) first_refusal = std::current_exception();
                if (!nothing.note.empty())
                    notes.push_back(fmt::format("{} was not measured: {}.", settings.label, nothing.note));
                if (&settings == &definitions.back() && tasks.empty()) std::rethrow_exception(first_refusal);
            }
        });
    }
    return tasks;
}

SideLabel label_of(const std::vector<BenchmarkPlan>& tasks, std::size_t side) {
    const BenchmarkPlan& first = tasks.front();
    return label_of(first.sides.at(side), *first.settings,
                    tasks.size() == 1 ? subjects_of(first.sides.at(side), *first.settings, first.plan)
                                      : count_of(tasks.size(), "benchmark"));
}

void attempt(Report& report, const Plan& plan, const std::function<void()>& work) {
    std::string error;
    try {
        work();
        return;
    } catch (const Failure& failure) {
        error = failure.what();
    } catch (const Interrupted&) {
        report.interrupted = true;
    }
    report.rows.clear();
    for (const Planned& planned : plan) {
        const std::vector<Row> rows = unmeasured_rows(planned, error);
        report.rows.insert(report.rows.end(), rows.begin(), rows.end());
    }
}

void close_report(Report& report, Builder& builder, const Sampler& sampler, bool will_go_on) {
    builder.executor().release();
    if (!will_go_on) builder.tidy();
    report.runs = sampler.runs();
    report.seconds = sampler.seconds();
    report.builds = builder.builds();
    report.notes.insert(report.notes.end(), builder.warnings().begin(), builder.warnings().end());
    report.notes.insert(report.notes.end(), sampler.notes().begin(), sampler.notes().end());
    std::ranges::move(sampler.node_check().notes(report.alpha), std::back_inserter(report.notes));
    if (const std::string note = sampler.placement_note(); !note.empty()) report.notes.push_back(note);
}

}  // namespace regress
