#include "workflows/compare/compare.hpp"

#include "measure/metrics.hpp"
#include "process/shell.hpp"
#include "workflows/job/job.hpp"

namespace regress {
namespace {

// Things about the two sides that the user may not have meant.
std::vector<std::string> cautions(const BenchmarkSpec& spec, const Plan& plan) {
    const Planned& first = plan.front();
    const std::string& a = first.subjects.front();
    const std::string& b = first.subjects.back();
    if (a == b && !spec.differences.in_set_up())
        return {"Both sides are the same, so this measures only the machine's noise."};
    const bool from_outside =
        !first.is_variant() && !spec.rows.harness && first.metrics.front().name != metrics::extracted;
    if (from_outside && plain_words(a).has_value() != plain_words(b).has_value()) {
        return {std::string("Only side ") + (plain_words(a) ? "B" : "A") +
                " needs a shell, whose start counts against it."};
    }
    return {};
}

}  // namespace

Report compare(const JobSpec& job, Progress& progress) {
    Report report = report_for(job);
    const std::vector<JobPart> parts = plan_job(job, plan_pairs, report.notes);
    for (const JobPart& part : parts) {
        for (const std::string& caution : cautions(*part.spec, part.plan))
            report.notes.push_back(parts.size() > 1 ? part.spec->label + ": " + caution : caution);
    }
    report.sides = {label_of(parts, 0), label_of(parts, 1)};
    run_job(job.options, parts, {}, report, progress);
    return report;
}

}  // namespace regress
