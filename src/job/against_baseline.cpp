#include "job/against_baseline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "job/measure_alone.hpp"
#include "job/plan.hpp"
#include "measure/machine.hpp"
#include "results/errors.hpp"
#include "stats/unpaired_test.hpp"
#include "text/spelling.hpp"
#include "text/strings.hpp"

namespace regress {
namespace {

// The recorded row to judge a benchmark by. A baseline of a single command or variant serves any other, and
// a recorded variant serves itself with switches set.
const Row* counterpart(const std::vector<Row>& recorded, BenchmarkId id, const Metric& metric,
                       const Settings& settings) {
    const std::string& first = recorded.front().id.subject;
    if (!settings.harness &&
        std::ranges::all_of(recorded, [&](const Row& row) { return row.id.subject == first; }))
        id.subject = first;
    if (!id.case_name.empty() &&
        std::ranges::none_of(recorded, [&](const Row& row) { return row.id.subject == id.subject; }))
        id.subject = split(id.subject, '+').front();
    const auto found = std::ranges::find_if(recorded, [&](const Row& row) {
        return row.id == id && row.metric.name == metric.name && row.metric.unit == metric.unit;
    });
    return found != recorded.end() ? &*found : nullptr;
}

std::string title_with(const BenchmarkId& id, const Metric& metric) {
    return fmt::format("{} ({}{}{})", title_of(id), metric.name, metric.unit.empty() ? "" : " in ",
                       metric.unit);
}

// How many rows will be judged. Finding none out before measuring spares the user the wait.
std::size_t count_matches(const Baseline& baseline, const Plan& plan, const Settings& settings) {
    const std::vector<Row>& recorded = baseline.recording.rows;
    std::size_t matches = 0;
    for (const Planned& planned : plan) {
        for (const Metric& metric : planned.metrics)
            matches += counterpart(recorded, planned.id, metric, settings) != nullptr ? 1 : 0;
    }
    if (matches > 0) return matches;
    std::vector<std::string> known;
    known.reserve(recorded.size());
    for (const Row& row : recorded) known.push_back(title_with(row.id, row.metric));
    const std::string wanted = title_with(plan.front().id, plan.front().metrics.front());
    throw UsageError(fmt::format("--baseline: '{}' holds nothing to compare '{}' with; {}", baseline.name,
                                 wanted, suggest(wanted, known)));
}

// `row` comes with its new samples as side A.
void judge(Row& row, const Row* recorded, double threshold, double alpha) {
    if (row.verdict == Verdict::failed) return;
    row.b = std::exchange(row.a, recorded != nullptr ? recorded->a : std::nullopt);
    if (!row.a) {
        row.verdict = Verdict::added;
    } else if (!row.b || row.b->samples.empty()) {
        row.finding.evidence = Evidence::unpaired;
        row.verdict = Verdict::inconclusive;
    } else {
        row.finding = unpaired_test(row.a->samples, row.b->samples, threshold, alpha);
        row.verdict = verdict_for(row.finding.change, row.metric.better);
    }
}

std::string summary_of(const Machine& machine) {
    return fmt::format("{}, {} cores, {}", machine.cpu, machine.cores, machine.system);
}

}  // namespace

Report compare_with_baseline(const Baseline& baseline, const Settings& settings, Coverage coverage,
                             Progress& progress) {
    const Report& recording = baseline.recording;
    const Plan plan = plan_each(settings);
    std::size_t matches = settings.harness ? 1 : count_matches(baseline, plan, settings);

    Report report = measure_alone(settings, plan, progress);
    report.is_suite = settings.harness.has_value();
    if (report.is_suite && !overall_verdict(report.rows)) {
        // What a suite holds is known only now.
        Plan found;
        for (const Row& row : report.rows) found.push_back({row.id, {row.metric}});
        matches = count_matches(baseline, found, settings);
    } else if (report.is_suite) {
        matches = report.rows.size();
    }
    report.threshold = settings.threshold.value_or(defaults::unpaired_threshold);
    report.alpha = settings.alpha;
    report.sides.insert(report.sides.begin(),
                        {fmt::format("baseline {}, recorded {}", baseline.name, recording.provenance.date)});

    std::set<const Row*> used;
    for (Row& row : report.rows) {
        const Row* recorded = counterpart(recording.rows, row.id, row.metric, settings);
        if (recorded != nullptr && recorded->id.subject != row.id.subject && used.empty()) {
            report.notes.push_back(fmt::format("The baseline was recorded for {}.", recorded->id.subject));
        }
        used.insert(recorded);
        judge(row, recorded, report.threshold, report.alpha / static_cast<double>(matches));
    }
    for (const Row& recorded : recording.rows) {
        if (coverage == Coverage::whole && !used.contains(&recorded))
            report.rows.emplace_back(recorded).verdict = Verdict::removed;
    }
    if (const std::string then = summary_of(recording.provenance.machine);
        then != summary_of(this_machine())) {
        report.notes.push_back(fmt::format("The baseline comes from a different machine: {}.", then));
    }
    for (const auto& [device, then] : recording.device_models) {
        if (const auto now = report.device_models.find(device);
            now != report.device_models.end() && now->second != then)
            report.notes.push_back(
                fmt::format("In the baseline, {} was a different device: {}.", device, then));
    }
    return report;
}

}  // namespace regress
