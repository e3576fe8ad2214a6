#include "workflows/ci/gate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "measure/metrics.hpp"
#include "settings/recipe.hpp"
#include "util/errors.hpp"
#include "util/folders.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"
#include "workflows/baseline/programs.hpp"
#include "workflows/bisect/bisect.hpp"
#include "workflows/compare/compare.hpp"
#include "workflows/job/budget.hpp"
#include "workflows/job/job.hpp"

namespace regress {
namespace fs = std::filesystem;
namespace {

// Whether the base lacks a file that the command names in the branch, and cannot do without it.
bool is_new_in_branch(RunnerFactory& factory, const BenchmarkPlan& task, const Planned& planned) {
    const Side& base = task.sides.front();
    const BuildTree before = factory.site_of(base, planned);
    const BuildTree after = factory.site_of(task.sides.back(), planned);
    const auto is_new = [&](const fs::path& file) {
        const auto lacks_it = [&](const fs::path& from, const fs::path& to) {
            return lies_in(file, from) && !fs::exists(to / file.lexically_relative(from));
        };
        return lacks_it(after.tree, before.tree) || lacks_it(after.prefix, before.prefix);
    };
    if (std::ranges::none_of(files_named(factory.command_of(task.sides.back(), planned, after)), is_new))
        return false;
    try {
        SideRunner side_runner = factory.side_runner(base, planned, before);
        factory.sampler().try_out(side_runner);
        return false;
    } catch (const Failure&) {
        return true;
    }
}

bool counts_as_regressed(const Row& row) {
    return row.verdict == Verdict::regressed && row.waiver.empty();
}

// Each definition that has such rows, cut down to them.
Definitions narrowed_to_regressions(const Definitions& definitions, const Report& report) {
    Definitions narrowed;
    for (const Settings& settings : definitions) {
        std::vector<std::string> titles;
        for (const Row& row : report.rows) {
            if (row.benchmark == settings.label && counts_as_regressed(row))
                titles.push_back(escape_in_pattern(title_of(row.id)));
        }
        if (titles.empty()) continue;
        Settings& own = narrowed.emplace_back(settings);
        own.filter.emplace(fmt::format(R"(\A(?:{})\z)", join(titles, "|")), "--filter");
        allot_budget(own, report, 1);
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

}  // namespace

std::optional<Config> config_at(const Repository& repository, const Base& base, const fs::path& file) {
    if (!lies_in(file, repository.root())) return std::nullopt;
    const auto text = repository.file_at(base.commit.id, file.lexically_relative(repository.root()));
    try {
        return text ? std::optional(parse_config(*text, file)) : std::nullopt;
    } catch (const FileError&) {
        return std::nullopt;
    }
}

ConfigDiff diff_between(const Config& then, const Config& now) {
    ConfigDiff diff;
    for (const ConfigTable& benchmark : now.benchmarks) {
        const auto old = std::ranges::find(then.benchmarks, benchmark.name, &ConfigTable::name);
        const auto whole = [](OptionValues own, const Config& config) {
            own.insert(config.top.values.begin(), config.top.values.end());
            return own;
        };
        if (old == then.benchmarks.end()) {
            diff.added.push_back(benchmark.name);
            continue;
        }
        OptionValues before = whole(old->values, then);
        OptionValues after = whole(benchmark.values, now);
        if (!workload_differences(before, after).empty()) diff.redefined.push_back(benchmark.name);
        if (before["build"].size() == 1 && before["build"] != after["build"])
            diff.old_builds[benchmark.name] = before["build"].front();
    }
    for (const ConfigTable& old : then.benchmarks) {
        if (std::ranges::count(now.benchmarks, old.name, &ConfigTable::name) == 0)
            diff.removed.push_back(old.name);
    }
    return diff;
}

Report compare_with_base(const Base& base, Definitions definitions, const ConfigDiff& diff, bool will_bisect,
                         Progress& progress) {
    for (Settings& settings : definitions) {
        settings.revisions = {base.commit.id};
        const bool builds_by_config =
            settings.builds.size() == 1 && settings.origin.options.contains("build");
        if (builds_by_config && diff.old_builds.contains(settings.label))
            settings.builds.insert(settings.builds.begin(), diff.old_builds.at(settings.label));
    }
    Report report = report_for(definitions.front());
    std::vector<BenchmarkPlan> tasks = plan_tasks(definitions, plan_pairs, report.notes);
    for (BenchmarkPlan& task : tasks) {
        task.settings->origin.blame([&] { task.sides = two_sides(*task.settings); });
        task.sides.front().revision = base.description;
        const bool is_added = std::ranges::count(diff.added, task.settings->label) > 0;
        task.inspect = [is_added](RunnerFactory& factory, const BenchmarkPlan& own, const Planned& planned) {
            return !is_added && !is_new_in_branch(factory, own, planned);
        };
    }
    report.sides = {label_of(tasks, 0), label_of(tasks, 1)};
    // A new benchmark has only to show that it runs.
    constexpr std::size_t samples_of_added = 5;
    run_job(tasks, {definitions.front().samples.value_or(samples_of_added), will_bisect ? 0.5 : 1}, report,
            progress);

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

BisectReport explain_gate(Report report, const Definitions& definitions, const Base& base,
                          Progress& progress) {
    const Definitions regressed = narrowed_to_regressions(definitions, report);
    BisectReport whole{.ends = std::move(report)};
    if (!regressed.empty() && !whole.ends.interrupted) {
        if (base.commit.id == base.head.id) {
            whole.ends.notes.emplace_back(
                "No commit lies between the sides, so the regression comes from the uncommitted changes.");
        } else {
            try {
                take_findings(
                    whole, bisect({.good = base.commit.id, .bad = base.head.id}, regressed, progress), base);
            } catch (const std::runtime_error& error) {
                // The gate's verdict stands, and must not be lost.
                whole.ends.notes.push_back(fmt::format("The search could not go on: {}.", error.what()));
            }
        }
    }
    whole.verdict = verdict_of(whole.ends).value_or(Verdict::unchanged);
    return whole;
}

}  // namespace regress
