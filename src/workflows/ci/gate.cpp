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
#include "workflows/baseline/programs.hpp"
#include "workflows/bisect/bisect.hpp"
#include "workflows/bisect/check.hpp"
#include "workflows/ci/config_diff.hpp"
#include "workflows/history/keep.hpp"
#include "workflows/job/job.hpp"

namespace regress::ci {
namespace {

// Whether the base lacks a file that the command names in the branch, and cannot do without it.
bool is_new_in_branch(job::RunnerFactory& factory, const plan::JobPart& part, const plan::Planned& planned) {
    const plan::Side& base = part.sides.front();
    const build::BuildTree before = factory.job().tree_of(base, planned);
    const build::BuildTree after = factory.job().tree_of(part.sides.back(), planned);
    const auto is_new = [&](const fs::path& file) {
        const auto lacks_it = [&](const fs::path& from, const fs::path& to) {
            return lies_in(file, from) && !fs::exists(to / file.lexically_relative(from));
        };
        return lacks_it(after.top, before.top) || lacks_it(after.prefix, before.prefix);
    };
    if (std::ranges::none_of(baseline::files_named(job::command_of(part.sides.back(), planned, after)),
                             is_new))
        return false;
    try {
        measure::SideRunner side_runner = factory.side_runner(base, planned, before);
        factory.job().sampler.try_out(side_runner);
        return false;
    } catch (const Failure&) {
        return true;
    }
}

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
    if (overall_verdict(found.ends.rows) != Verdict::regressed)
        std::swap(found.culprits, found.other_changes);
    report = std::move(found);
    report.ends = std::move(gate);
}

// The base as A, against the working tree as B. Both run today's benchmarks, each built in its own way.
Report compare_with_base(const Base& base, settings::JobSpec job, const ConfigDiff& diff, bool will_bisect,
                         Progress& progress) {
    for (settings::BenchmarkSpec& spec : job.benchmarks) {
        spec.sides.front().revision = base.commit.id;
        spec.differences.revision = true;
        spec.differences.build = spec.options.is_from_config(option::build) &&
                                 spec.options.has(option::build) && diff.old_builds.contains(spec.label);
        if (spec.differences.build) spec.sides.front().build.command = diff.old_builds.at(spec.label);
    }
    Report report = job::report_for(job);
    std::vector<plan::JobPart> parts = plan::plan_job(job, plan::plan_pairs, report.notes);
    for (plan::JobPart& part : parts) part.sides.front().revision = base.description;
    report.sides = {plan::label_of(parts, 0), plan::label_of(parts, 1)};
    const auto has_base = [&](job::RunnerFactory& factory, const plan::JobPart& part,
                              const plan::Planned& planned) {
        return !contains(diff.added, part.spec->label) && !is_new_in_branch(factory, part, planned);
    };
    // A new benchmark has only to show that it runs.
    constexpr std::size_t samples_of_added = 5;
    job::run_job(job.options, parts, {samples_of_added, will_bisect ? 0.5 : 1, has_base}, report, progress);

    for (Row& row : report.rows) {
        if (!row.a || row.b || row.verdict == Verdict::removed || row.verdict == Verdict::failed) continue;
        std::swap(row.a, row.b);
        row.verdict = Verdict::added;
    }
    for (const std::string& name : diff.removed) {
        Row& row = report.rows.emplace_back();
        row.id.subject = row.benchmark = name;
        row.metric = metrics::of_any_process().front();
        row.verdict = Verdict::removed;
    }
    if (!diff.redefined.empty())
        report.notes.push_back(
            fmt::format("This branch changes the definition of {}. Both sides ran the new one.",
                        join(diff.redefined, ", ")));
    return report;
}

// Searches the commits after the base for the causes of the rows that regressed.
BisectReport explain_gate(Report report, const settings::JobSpec& job, const Base& base, Progress& progress) {
    const settings::JobSpec regressed = narrowed_to_regressions(job, report);
    BisectReport whole{.ends = std::move(report)};
    if (!regressed.benchmarks.empty() && !whole.ends.interrupted) {
        if (base.commit.id == base.head.id) {
            whole.ends.notes.emplace_back(
                "No commit lies between the sides, so the regression comes from the uncommitted changes.");
        } else {
            try {
                take_findings(
                    whole, bisect::bisect({.good = base.commit.id, .bad = base.head.id}, regressed, progress),
                    base);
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
    std::optional<Base> base;  // to search from
};

GateResult gate_on_base(const settings::OptionResolver& resolver, Progress& progress) {
    const settings::JobSpec job = resolver.job();
    for (const settings::BenchmarkSpec& spec : job.benchmarks) {
        spec.options.blame([&] {
            if (spec.differences.command)
                throw OptionError(option::run,
                                  "regress ci runs one command on two revisions; give each command a "
                                  "[[benchmark]] of its own");
            for (const settings::Option& each : {option::build, option::prepare})
                settings::require_at_most(1, spec.options.all(each), each);
        });
    }
    const git::Repository repository = git::Repository::holding(job.options.folder, "ci");
    const std::optional<settings::Config>& config = resolver.config();
    const fs::path file = config ? fs::weakly_canonical(fs::absolute(config->file)) : "";
    Base base;
    resolver.options().blame(
        [&] { base = find_base(repository, resolver.options().text(option::against), file); });

    const auto earlier = resolver.follows_config() ? config_at(repository, base, file) : std::nullopt;
    ConfigDiff diff = earlier && config ? diff_between(*earlier, *config) : ConfigDiff();
    if (resolver.typed().has(option::only_benchmark) || resolver.typed().has(option::filter))
        diff.removed.clear();
    return {{compare_with_base(base, job, diff, resolver.options().has(option::bisect), progress), job},
            base};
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
    if (any_has_vanished(report.rows)) {
        report.notes.emplace_back(
            "A benchmark that has vanished fails the gate. If that is meant, add a [[waive]] with its name, "
            "verdict = \"removed\" and a reason.");
    }
}

Document run_gate(const settings::OptionResolver& resolver, Progress& progress) {
    const settings::OptionSet& options = resolver.options();
    auto [judged, base] =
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
        base ? explain_gate(std::move(report), job, *base, progress)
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
        return spec.options.has(option::run);
    };
    if (std::ranges::any_of(job.benchmarks, has_two_sides) ||
        std::ranges::none_of(job.benchmarks, is_of_commands))
        return;
    const settings::ConfigTable& gate = config->commands.at("ci");
    if (gate.has(option::baseline)) {
        resolver.assume(option::baseline, gate.text(option::baseline));
    } else if (gate.has(option::against)) {
        gate.blame([&] {
            const Base base =
                find_base(git::Repository::holding(job.options.folder, option::against),
                          gate.text(option::against), fs::absolute(config->file).lexically_normal());
            resolver.assume(option::rev, base.commit.id);
        });
    }
}

}  // namespace regress::ci
