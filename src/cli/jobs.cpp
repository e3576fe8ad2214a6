#include "cli/jobs.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "build/build_tree.hpp"
#include "cli/options.hpp"
#include "measure/machine.hpp"
#include "plan/sides.hpp"
#include "process/secrets.hpp"
#include "process/shell.hpp"
#include "settings/recipe.hpp"
#include "store/history.hpp"
#include "util/errors.hpp"
#include "workflows/baseline/against_baseline.hpp"
#include "workflows/history/keep.hpp"

namespace regress {
namespace fs = std::filesystem;
namespace {

// For each side, the commit whose result it is, or nothing.
std::vector<std::string> commits_measured(const Report& report, const OptionResolver& resolver,
                                          const Definitions& definitions) {
    const Settings& shared = definitions.front();
    const auto is_of_the_project = [&](const Settings& each) {
        const bool differ_otherwise =
            each.builds.size() > 1 || each.prepares.size() > 1 || !each.submodules.empty() ||
            (report.sides.size() > 1 && (each.runs.size() > 1 || each.variants.size() > 1));
        return !differ_otherwise && (each.variants.empty() || !each.revisions.empty() || each.is_gate);
    };
    const bool is_baseline = resolver.job().has("baseline");
    const bool are_revisions = report.sides.size() == 1 || shared.is_gate || !shared.revisions.empty();
    if (!are_revisions || !std::ranges::all_of(definitions, is_of_the_project)) return {};
    std::vector<std::string> commits;
    if (is_baseline) commits.emplace_back();
    for (const SideLabel& side : std::span(report.sides).subspan(commits.size()))
        commits.push_back(side.commit.empty() ? commit_of(Side(), shared) : side.commit);
    return commits;
}

}  // namespace

Judged judge_against_baseline(const OptionResolver& resolver, Progress& progress) {
    const Arguments& job = resolver.job();
    Baseline baseline;
    const Snapshot* snapshot = nullptr;
    const Origin of_the_name{job.origin.options.contains("baseline") ? job.origin.options.at("baseline")
                                                                     : ""};
    of_the_name.blame([&] {
        baseline = Baselines(project_root(fs::current_path())).load(job.one("baseline").value_or(""));
    });
    job.origin.blame([&] {
        snapshot =
            &snapshot_for(baseline, job.one("platform").value_or(""), job.all("device"), resolver.executor());
    });
    const bool is_of_a_config = !snapshot->benchmarks.front().name.empty();
    const bool follows_config = resolver.follows_config() && (is_of_a_config || job.command == "ci");
    const BaselineRequest request{
        &baseline,
        snapshot,
        resolver.recorded(*snapshot),
        follows_config ? resolver.definitions() : resolver.recorded_with_flags(*snapshot),
        overrides_selection(resolver.typed().values) ? Coverage::part : Coverage::whole,
        job.has("stored")};
    return {compare_with_baseline(request, progress), request.now, snapshot->revision};
}

Provenance provenance_of(const OptionResolver& resolver, std::uint64_t seed) {
    const Arguments& arguments = resolver.typed();
    std::vector<std::string> words = arguments.words;
    if (!arguments.has("seed")) words.insert(words.begin() + 1, {"--seed", std::to_string(seed)});
    return {.version = std::string(program_version()),
            .date = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))),
            .command = "regress " + command_line_without_secrets(words),
            .seed = seed,
            .machine = resolver.executor().machine().value_or(this_machine())};
}

void add_checks(BisectReport& report, const OptionResolver& resolver, const Definitions& definitions) {
    const fs::path folder = definitions.front().folder.lexically_relative(fs::current_path());
    const std::string start = fmt::format("{}regress compare {}",
                                          folder == "." ? "" : "cd " + quote("./" + folder.string()) + " && ",
                                          resolver.config() ? "--no-config " : "");
    for (std::vector<Culprit>* list : {&report.culprits, &report.other_changes}) {
        for (Culprit& culprit : *list) {
            if (!culprit.check_options.empty())
                culprit.check = start + command_line_without_secrets(culprit.check_options);
        }
    }
}

fs::path history_file(const OptionResolver& resolver) {
    const auto named = resolver.job().one("history");
    return named ? fs::path(*named) : usual_history(fs::current_path());
}

void keep_in_history(Report& report, const OptionResolver& resolver, const Definitions& definitions) {
    if (report.interrupted || resolver.job().has("no-history") ||
        !find_working_tree(definitions.front().folder))
        return;
    try {
        const std::vector<std::string> commits = commits_measured(report, resolver, definitions);
        if (std::ranges::all_of(commits, &std::string::empty)) return;
        const std::vector<HistorySeries> series = series_from(report, definitions, commits);
        if (!series.empty()) HistoryFile(history_file(resolver), Database::Access::shared).add(series);
    } catch (const std::runtime_error& error) {
        report.notes.push_back(fmt::format("The results were not added to the history: {}.", error.what()));
    }
}

}  // namespace regress
