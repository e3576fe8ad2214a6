#include "workflows/compare/compare.hpp"

#include <map>
#include <set>
#include "results/metrics.hpp"
#include "results/note_kinds.hpp"
#include "shell/words.hpp"
#include "util/ranges.hpp"
#include "workflows/job/job.hpp"
#include "workflows/job/job_planner.hpp"

namespace regress::compare {
namespace {

// Things about the two sides that the user may not have meant.
std::vector<Note> cautions(const settings::BenchmarkSpec& spec, const plan::Plan& plan,
                           const std::string& label) {
    const plan::Planned& first = plan.front();
    const std::string& a = first.subjects.front();
    const std::string& b = first.subjects.back();
    if (!first.error.empty()) return {};
    if (a == b && !spec.differences.in_set_up() && !spec.rows.pair) return {note::same_sides(label)};
    const bool from_outside =
        spec.subject() == plan::Subject::command &&
        (contains(first.metrics, metrics::wall, &Metric::name) ||
         contains(first.metrics, metrics::cpu, &Metric::name) || spec.sides.front().extracts.empty());
    if (from_outside && shell::plain_words(a).has_value() != shell::plain_words(b).has_value())
        return {note::one_shell(label, letter_of(shell::plain_words(a) ? spec.side_of_b : 0))};
    return {};
}

std::vector<SideLabel> labels_of(const std::vector<plan::JobPart>& parts) {
    std::map<std::size_t, std::vector<plan::JobPart>> by_side;
    for (const plan::JobPart& part : parts) by_side[part.spec->side_of_b].push_back(part);
    std::vector<SideLabel> labels(by_side.rbegin()->first + 1);
    labels.front() = plan::label_of(by_side.begin()->second, 0);
    for (const auto& [side, own] : by_side) labels[side] = plan::label_of(own, 1);
    return labels;
}

// Where several sides run one command, its name does not tell their rows apart.
void name_sides_in(std::vector<Row>& rows) {
    std::map<std::string, std::set<std::size_t>> sides_by_title;
    for (const Row& row : rows) sides_by_title[title_of(row.id)].insert(row.side);
    for (Row& row : rows) {
        if (sides_by_title[title_of(row.id)].size() > 1) row.id.params["side"] = letter_of(row.side);
    }
}

}  // namespace

Report compare(const settings::JobSpec& job, Progress& progress) {
    Report report = job::report_for(job);
    const std::vector<plan::JobPart> parts =
        job::JobPlanner(job.options, progress).plan_job(job, plan::plan_pairs, report);
    for (const plan::JobPart& part : parts) {
        const bool is_named = parts.size() > 1 && !part.spec->label.empty();
        report.notes.add(cautions(*part.spec, part.plan, is_named ? part.spec->label + ": " : ""));
    }
    report.notes.add(plan::notes_on_patches(parts.front().sides.front(), parts.front().sides.back()));
    report.sides = labels_of(parts);
    job::run_job(job, parts, report, progress);
    name_sides_in(report.rows);
    if (report.sides.size() == 2)
        append(report.differences,
               plan::packages_between(parts.front().sides.front(), parts.front().sides.back()));
    return report;
}

}  // namespace regress::compare
