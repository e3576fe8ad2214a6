#include "workflows/compare/compare.hpp"

#include "measure/metrics.hpp"
#include "process/shell.hpp"
#include "workflows/job/job.hpp"

namespace regress::compare {
namespace {

// Things about the two sides that the user may not have meant.
std::vector<std::string> cautions(const settings::BenchmarkSpec& spec, const plan::Plan& plan) {
    const plan::Planned& first = plan.front();
    const std::string& a = first.subjects.front();
    const std::string& b = first.subjects.back();
    if (a == b && !spec.differences.in_set_up())
        return {"Both sides are the same, so this measures only the machine's noise."};
    const bool from_outside =
        !first.is_variant() && !spec.rows.harness && first.metrics.front().name != metrics::extracted;
    if (from_outside && process::plain_words(a).has_value() != process::plain_words(b).has_value()) {
        return {std::string("Only side ") + (process::plain_words(a) ? "B" : "A") +
                " needs a shell, whose start counts against it."};
    }
    return {};
}

}  // namespace

Report compare(const settings::JobSpec& job, Progress& progress) {
    Report report = job::report_for(job);
    const std::vector<plan::JobPart> parts = plan::plan_job(job, plan::plan_pairs, report.notes);
    for (const plan::JobPart& part : parts) {
        for (const std::string& caution : cautions(*part.spec, part.plan))
            report.notes.push_back(parts.size() > 1 ? part.spec->label + ": " + caution : caution);
    }
    report.sides = {plan::label_of(parts, 0), plan::label_of(parts, 1)};
    job::run_job(job.options, parts, {}, report, progress);
    return report;
}

}  // namespace regress::compare
