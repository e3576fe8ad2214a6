#include "workflows/ci/gate_plan.hpp"

#include <algorithm>
#include <cmath>

#include "results/metrics.hpp"
#include "results/note_kinds.hpp"
#include "settings/config.hpp"
#include "settings/specs.hpp"
#include "stats/log_ratio.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::ci {
namespace {

Row row_for(const std::string& benchmark, Verdict verdict, std::string error = "") {
    return {.id = {benchmark.empty() ? "the benchmark" : benchmark},
            .metric = {metrics::wall, "s"},
            .verdict = verdict,
            .error = std::move(error),
            .benchmark = benchmark};
}

// Whether the user, or a machine without the device, left it out.
bool may_skip(const NothingToMeasure& nothing, const GatePlan& plan) {
    return nothing.reason == NothingToMeasure::Reason::no_device || plan.has_typed_filter;
}

GateOutcome outcome_of(const std::string& benchmark, const std::vector<Row>& rows) {
    const auto has = [&](auto test) {
        return std::ranges::any_of(rows,
                                   [&](const Row& row) { return row.benchmark == benchmark && test(row); });
    };
    const auto has_verdict = [&](Verdict verdict) {
        return has([&](const Row& row) { return row.verdict == verdict; });
    };
    if (has_verdict(Verdict::failed)) return GateOutcome::failed;
    if (has_verdict(Verdict::removed)) return GateOutcome::removed;
    if (has([](const Row& row) { return row.verdict && row.verdict != Verdict::added; }))
        return GateOutcome::measured;
    return has_verdict(Verdict::added) ? GateOutcome::added : GateOutcome::none;
}

// The reach of a bound shrinks with the root of the runs. Without one, it takes what a quiet benchmark needs
// to settle.
double runs_to_decide(const Row& row) {
    constexpr double least_runs = 64;
    constexpr double room = 1.5;
    const auto runs = static_cast<double>(row.a.value_or(Series()).size() + row.b.value_or(Series()).size());
    const double harm =
        std::max((row.metric.better == Better::lower ? 1 : -1) * (row.result.ratio.value_or(1) - 1), 0.0);
    const double to_settle = runs + room * static_cast<double>(row.result.more_runs);
    if (!row.could_miss || !row.rule_out || row.result.looks_regressed || harm >= *row.rule_out)
        return std::max({least_runs, 2 * runs, row.could_miss ? to_settle : 0});
    return std::max(
        {least_runs, 2 * runs,
         std::min(to_settle, room * runs * std::pow((*row.could_miss - harm) / (*row.rule_out - harm), 2))});
}

// Benchmarks take turns, so all get more runs when one does.
void advise_on_budget(Report& report) {
    double factor = 1;
    std::size_t open = 0;
    for (const Row& row : report.rows) {
        if (!needs_more_runs(row)) continue;
        ++open;
        factor =
            std::max(factor, runs_to_decide(row) /
                                 std::max(2.0, 2 * static_cast<double>(row.b.value_or(Series()).size())));
    }
    if (open == 0 || verdict_of(report) != Verdict::inconclusive) return;
    const Row& first = *std::ranges::find_if(report.rows, needs_more_runs);
    if (report.has_budget_left && (first.layouts || first.result.evidence != Evidence::paired)) {
        report.notes.add(
            (first.layouts ? note::too_few_layouts_to_pass : note::too_few_samples)(title_of(first.id)));
        return;
    }
    report.notes.add(note::budget_too_small(
        count_of(open, "row"),
        stats::rounded_runs(factor * static_cast<double>(std::max<std::size_t>(report.runs, 2))),
        std::lround(std::ceil(factor * std::max(report.seconds, 0.1)))));
}

void add_outcomes(Report& report, Gate& gate, const GatePlan& plan) {
    for (const std::string& name : plan.removed) {
        if (!plan.has_typed_filter && !contains(report.rows, name, &Row::benchmark))
            report.rows.push_back(row_for(name, Verdict::removed));
        gate.benchmarks.push_back({name, plan.has_typed_filter ? GateOutcome::skipped : GateOutcome::removed,
                                   plan.has_typed_filter ? "--filter was given" : ""});
    }
    for (const std::string& name : plan.benchmarks) {
        Gate::Entry& entry = gate.benchmarks.emplace_back(Gate::Entry{name, outcome_of(name, report.rows)});
        const auto omitted = report.omitted.find(name);
        if (entry.outcome != GateOutcome::none || report.interrupted) continue;
        if (omitted != report.omitted.end() && may_skip(omitted->second, plan)) {
            entry = {name, GateOutcome::skipped, omitted->second.what()};
        } else {
            report.rows.push_back(
                row_for(name, Verdict::failed,
                        omitted != report.omitted.end() ? omitted->second.what() : "it gave no row"));
            entry.outcome = GateOutcome::failed;
        }
    }
}

void apply_waivers(Report& report, const GatePlan& plan) {
    for (const Waiver& waiver : plan.waivers) {
        bool is_used = false;
        for (Row& row : report.rows) {
            if (!waiver.covers(row)) continue;
            row.waiver = waiver.reason;
            is_used = true;
        }
        if (!is_used && !report.interrupted) report.notes.add(note::unused_waiver(waiver.place));
    }
}

}  // namespace

void close_gate(Report& report, const GatePlan& plan) {
    Gate& gate = report.gate.emplace(Gate{.rule_changes = plan.rule_changes});
    report.is_strict = plan.is_strict;
    if (!plan.base_config_error.empty())
        report.rows.push_back(
            row_for(settings::config_name, Verdict::failed,
                    fmt::format("the base's config cannot be read, so its benchmarks are unknown; if this "
                                "branch only mends or moves it, add a [[waive]] with "
                                "name = \"{}\" and verdict = \"failed\"\n  | {}",
                                settings::config_name, plan.base_config_error)));
    if (!plan.place_left.empty())
        report.rows.push_back(row_for(
            settings::config_name, Verdict::failed,
            fmt::format(
                "the base measures through via = '{}', where this branch was not measured; if the move is "
                "meant, add a [[waive]] with name = \"{}\" and verdict = \"failed\"",
                plan.place_left, settings::config_name)));
    for (Row& row : report.rows) {
        if (row.verdict != Verdict::added || !contains(plan.unrecorded, row.benchmark)) continue;
        row.verdict = Verdict::failed;
        row.error =
            "it is not new in this branch, but the baseline lacks it; add it with regress record NAME "
            "--benchmark " +
            row.benchmark;
    }
    add_outcomes(report, gate, plan);
    for (Row& row : report.rows) {
        if (row.a && row.b)
            row.rule_out =
                plan.rule_out.value_or(std::max(settings::defaults::rule_out, 2 * row.threshold.value_or(0)));
    }
    apply_waivers(report, plan);
    if (!report.interrupted) advise_on_budget(report);
    if (any_has_vanished(report.rows)) report.notes.add(note::vanished());
}

}  // namespace regress::ci
