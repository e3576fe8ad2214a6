#include "job/job.hpp"

#include <algorithm>

#include "results/errors.hpp"

namespace regress {

Budget budget_for(const Settings& settings, Budget by_default) {
    if (!settings.max_runs && !settings.max_time) {
        by_default.runs = std::max(by_default.runs, by_default.least_runs);
        return by_default;
    }
    const Budget unlimited;
    return {settings.max_runs.value_or(unlimited.runs), settings.max_time.value_or(unlimited.seconds)};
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
        for (const Metric& metric : planned.metrics) {
            report.rows.push_back(
                report.interrupted ? Row{.id = planned.id, .metric = metric, .verdict = Verdict::inconclusive}
                                   : failed_row(planned.id, metric, error));
        }
    }
}

void close_report(Report& report, Stage& stage, const Sampler& sampler, bool will_go_on) {
    Builder& builder = stage.builder();
    if (!will_go_on) builder.tidy();
    report.runs = sampler.runs();
    report.builds = builder.builds();
    report.notes.insert(report.notes.end(), builder.warnings().begin(), builder.warnings().end());
    report.notes.insert(report.notes.end(), sampler.notes().begin(), sampler.notes().end());
    report.device_models = stage.device_models();
    if (const std::string note = sampler.placement_note(); !note.empty()) report.notes.push_back(note);
}

}  // namespace regress
