#include "workflows/ci/gate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "measure/metrics.hpp"
#include "plan/job_budget.hpp"
#include "settings/read_specs.hpp"
#include "util/errors.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"
#include "workflows/baseline/against_baseline.hpp"
#include "workflows/bisect/bisect.hpp"
#include "workflows/bisect/check.hpp"
#include "workflows/ci/against_base.hpp"
#include "workflows/ci/config_diff.hpp"
#include "workflows/ci/only_commit.hpp"
#include "workflows/history/keep.hpp"
#include "workflows/job/job.hpp"

namespace regress::ci {
namespace {

bool counts_as_regressed(const Row& row) {
    return row.verdict == Verdict::regressed && row.waiver.empty();
}

// Each spec that has such rows, cut down to them and to one side, with what is left of the budget.
settings::JobSpec narrowed_to_regressions(const settings::JobSpec& job, const Report& report) {
    settings::JobSpec narrowed{job.options};
    plan::allot_budget(narrowed.options, report, 1);
    for (const settings::BenchmarkSpec& spec : job.benchmarks) {
        std::vector<std::string> titles;
        for (const Row& row : report.rows) {
            if (row.benchmark == spec.label && counts_as_regressed(row))
                titles.push_back(escape_in_pattern(title_of(row.id)));
        }
        if (titles.empty()) continue;
        settings::BenchmarkSpec& own = narrowed.benchmarks.emplace_back(spec);
        own.sides = {spec.sides.back()};
        own.rows.filter.emplace(fmt::format(R"(\A(?:{})\z)", join(titles, "|")), option::filter);
    }
    return narrowed;
}

void take_findings(BisectReport& report, BisectReport found, const Base& base) {
    Report gate = std::move(report.ends);
    gate.runs += found.ends.runs;
    gate.builds += found.ends.builds;
    gate.interrupted = found.ends.interrupted;
    for (const std::string& note : found.ends.notes) gate.add_note(note);
    if (found.verdict != Verdict::regressed && found.searches.empty()) {
        const bool ends_agree = found.verdict == Verdict::unchanged || found.verdict == Verdict::improved;
        gate.notes.emplace_back(
            ends_agree && base.has_uncommitted
                ? "HEAD itself does not show the regression, so it comes from the uncommitted changes."
                : "The search did not see the regression again between the commits, so none is blamed.");
    }
    for (const Row& row : found.ends.rows) {
        if (!row.error.empty()) gate.notes.push_back("The search failed: " + split(row.error, '\n').front());
    }
    // While the gate is red, a speed-up is not to blame.
    if (overall_verdict(found.ends.rows) != Verdict::regressed) {
        std::swap(found.culprits, found.other_changes);
        std::erase_if(found.culprits, [](const Culprit& culprit) { return culprit.undone_by.has_value(); });
    }
    report = std::move(found);
    report.ends = std::move(gate);
}

// Searches the commits after the base for the causes of the rows that regressed.
BisectReport bisect_gate(Report report, const settings::JobSpec& job, const std::vector<plan::JobPart>& parts,
                         const Base& base, Progress& progress) {
    const settings::JobSpec regressed = narrowed_to_regressions(job, report);
    BisectReport whole{.ends = std::move(report)};
    std::vector<Row> rows;
    std::ranges::copy_if(whole.ends.rows, std::back_inserter(rows), counts_as_regressed);
    if (!regressed.benchmarks.empty() && !whole.ends.interrupted) {
        if (base.commit.id == base.head.id) {
            whole.ends.notes.emplace_back(
                "No commit lies between the sides, so the regression comes from the uncommitted changes.");
        } else {
            try {
                if (const auto culprit = only_commit_as_culprit(base, parts, rows)) {
                    whole.culprits = {*culprit};
                    whole.culprits.front().builds = whole.ends.kept_builds;
                    whole.searched = 1;
                } else {
                    take_findings(
                        whole,
                        bisect::bisect({.good = base.commit.id, .bad = base.head.id}, regressed, progress),
                        base);
                }
            } catch (const std::runtime_error& error) {
                // The gate's verdict stands, and must not be lost.
                whole.ends.notes.push_back(fmt::format("The search could not go on: {}.", error.what()));
            }
        }
    }
    whole.verdict = verdict_of(whole.ends).value_or(Verdict::unchanged);
    return whole;
}

struct GateResult {
    baseline::Judged judged;
    std::optional<Base> base;                    // to search from
    std::unique_ptr<BaseComparison> comparison;  // unless the gate is on a baseline
};

GateResult gate_on_base(const settings::OptionResolver& resolver, Progress& progress) {
    const settings::JobSpec job = resolver.job();
    for (const settings::BenchmarkSpec& spec : job.benchmarks) {
        spec.lines.blame([&] {
            if (spec.differences.command)
                throw OptionError(option::run,
                                  "regress ci runs one command on two revisions; give each command a "
                                  "[[benchmark]] of its own");
            for (const settings::Option& each :
                 {option::build, option::program, option::prepare, option::server})
                settings::require_at_most(1, spec.definition.all(each), each);
        });
    }
    const git::Repository repository = git::Repository::holding(job.options.folder, "ci");
    const std::optional<settings::Config>& config = resolver.config();
    const fs::path file = config ? fs::weakly_canonical(fs::absolute(config->file)) : "";
    Base base;
    resolver.options().lines.blame(
        [&] { base = find_base(repository, resolver.options().text(option::against), file); });

    auto comparison = std::make_unique<BaseComparison>(base, job, benchmarks_at(repository, base, resolver));
    const bool asks_for_all =
        !resolver.typed().has(option::only_benchmark) && !resolver.typed().has(option::filter);
    return {{comparison->run(asks_for_all, resolver.options().has(option::bisect), progress), job},
            base,
            std::move(comparison)};
}

GateResult gate_on_baseline(const settings::OptionResolver& resolver, Progress& progress) {
    GateResult result{baseline::compare_with_baseline(resolver, progress)};
    const auto repository = git::Repository::around(result.judged.job.options.folder);
    if (!repository || result.judged.revision.empty() || !resolver.options().has(option::bisect))
        return result;
    const auto commit = repository->find(result.judged.revision);
    const auto head = repository->find("HEAD");
    if (commit && head) result.base = {*commit, "", *head, !repository->uncommitted_files().empty()};
    return result;
}

}  // namespace

void close_gate(Report& report, const std::vector<Waiver>& waivers, bool is_strict) {
    report.is_gate = true;
    report.is_strict = is_strict;
    for (const Waiver& waiver : waivers) {
        bool is_used = false;
        for (Row& row : report.rows) {
            if (!waiver.covers(row)) continue;
            row.waiver = waiver.reason;
            is_used = true;
        }
        if (!is_used && !report.interrupted)
            report.notes.push_back(waiver.place + " waives nothing in this run.");
    }
    if (std::ranges::any_of(report.rows, needs_more_runs) && !report.interrupted) {
        report.notes.emplace_back(
            "The budget ended while a row looked regressed or was not yet measured, so the gate cannot pass. "
            "Raise max_time or max_runs.");
    }
    if (any_has_vanished(report.rows)) {
        report.notes.emplace_back(
            "A benchmark that has vanished fails the gate. If that is meant, add a [[waive]] with its name, "
            "verdict = \"removed\" and a reason.");
    }
}

Document run_gate(const settings::OptionResolver& resolver, Progress& progress) {
    const settings::OptionSet& options = resolver.options();
    auto [judged, base, comparison] =
        (options.has(option::baseline) ? gate_on_baseline : gate_on_base)(resolver, progress);
    auto& [report, job, revision] = judged;
    close_gate(report, resolver.config().value_or(settings::Config()).waivers, options.has(option::strict));
    report.provenance = job::provenance_of(resolver, job.options.seed);
    history::keep_in_history(report, job, options);
    if (!options.has(option::bisect)) return std::move(report);

    if (!base && verdict_of(report) == Verdict::regressed)
        report.notes.emplace_back(
            "There was no search for a culprit, as the baseline has no revision that this clone holds.");
    BisectReport searched =
        base ? bisect_gate(std::move(report), comparison ? comparison->job() : job,
                           comparison ? comparison->parts() : std::vector<plan::JobPart>(), *base, progress)
             : BisectReport{.ends = report, .verdict = verdict_of(report).value_or(Verdict::unchanged)};
    bisect::add_checks(searched, job.options, resolver.config().has_value());
    return searched;
}

void take_side_from_gate(settings::OptionResolver& resolver) {
    const std::optional<settings::Config> config = resolver.config();
    if (!config || !resolver.follows_config() || !config->commands.contains("ci") ||
        resolver.options().has(option::baseline))
        return;
    const settings::JobSpec job = resolver.job();
    const auto has_two_sides = [](const settings::BenchmarkSpec& spec) {
        return spec.differences.in_set_up() || spec.differences.command;
    };
    const auto is_of_commands = [](const settings::BenchmarkSpec& spec) {
        return spec.definition.has(option::run) || spec.has_program();
    };
    if (std::ranges::any_of(job.benchmarks, has_two_sides) ||
        std::ranges::none_of(job.benchmarks, is_of_commands))
        return;
    const settings::ConfigTable& gate = config->commands.at("ci");
    if (gate.has(option::baseline)) {
        resolver.assume(option::baseline, gate.text(option::baseline));
    } else if (gate.has(option::against)) {
        gate.lines.blame([&] {
            const Base base =
                find_base(git::Repository::holding(job.options.folder, option::against),
                          gate.text(option::against), fs::absolute(config->file).lexically_normal());
            resolver.assume(option::rev, base.commit.id);
        });
    }
}

}  // namespace regress::ci
