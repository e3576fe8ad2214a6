#include "workflows/history/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <span>

#include "git/digest.hpp"
#include "plan/sides.hpp"
#include "results/note_kinds.hpp"
#include "stats/summary.hpp"
#include "store/history.hpp"

namespace regress::history {
namespace {

std::string options_to_bisect(const settings::BenchmarkSpec& spec, const BenchmarkId& id) {
    settings::Definition options = spec.definition.recipe();
    if (!spec.label.empty() && !spec.lines.of_benchmark.empty()) {
        options = {};
        options.set(option::only_benchmark, {spec.label});
        options.set(option::config, spec.definition.all(option::config));
    }
    if (const auto via = spec.definition.all(option::via); !via.empty()) options.set(option::via, via);
    if (title_of(id) != spec.label && (spec.rows.harness || !id.case_name.empty() || !id.params.empty()))
        options.set(option::filter, {settings::printed_filter(id)});
    return settings::printed_command(options.as_flags());
}

// For each side, the commit whose result it is, or nothing.
std::vector<std::string> commits_measured(const Report& report, const settings::JobSpec& job,
                                          bool is_against_baseline) {
    const bool is_alone = report.sides.size() == 1;
    const auto is_of_the_project = [&](const settings::BenchmarkSpec& spec) {
        const bool differ_otherwise =
            spec.differences.build || spec.differences.prepare || spec.differences.server ||
            spec.differences.program || !spec.sides.front().submodules.empty() ||
            spec.definition.has(option::packages) || spec.definition.has(option::patch) || spec.rows.pair ||
            (!is_alone && (spec.differences.command || spec.variants.size() > 1));
        return !differ_otherwise &&
               (spec.subject() != plan::Subject::compiled_in_variants || spec.differences.revision);
    };
    const bool are_revisions = is_alone || job.benchmarks.front().differences.revision;
    if (!are_revisions || !std::ranges::all_of(job.benchmarks, is_of_the_project)) return {};
    std::vector<std::string> commits(is_against_baseline ? 1 : 0);
    const bool has_stayed =
        !report.commit_at_start.empty() && report.commit_at_start == plan::commit_in(job.options.folder);
    for (const SideLabel& side : std::span(report.sides).subspan(commits.size()))
        commits.push_back(side.commit.empty() && has_stayed ? report.commit_at_start : side.commit);
    return commits;
}

// NaN stands for a failure. Whichever side broke, the newer one has not been shown to work.
std::vector<std::pair<std::size_t, double>> values_of_sides(const Row& row, bool is_alone) {
    std::vector<std::pair<std::size_t, double>> values;
    for (const std::size_t side : {std::size_t{0}, row.side}) {
        const std::optional<Series>& measured = side == 0 ? row.a : row.b;
        if (row.error.empty() && measured && !measured->samples.empty())
            values.emplace_back(side, stats::median(measured->samples));
    }
    if (!row.error.empty() || row.is_beyond_limit) values.emplace_back(is_alone ? 0 : row.side, std::nan(""));
    return values;
}

std::vector<HistorySeries> series_from(const Report& report, const settings::JobSpec& job,
                                       const std::vector<std::string>& commits) {
    const settings::JobOptions& shared = job.options;
    const git::Repository repository = git::Repository::holding(shared.folder, option::history);
    // Not the seed: jobs that start in the same second may have been given the same one.
    const std::string job_id = fmt::format("{} {}", report.provenance.date, std::random_device()());
    std::vector<HistorySeries> all;
    for (const Row& row : report.rows) {
        const auto spec = std::ranges::find(job.benchmarks, row.benchmark, &settings::BenchmarkSpec::label);
        if (spec == job.benchmarks.end()) continue;
        Params models;
        if (report.device_models.contains(row.id.device))
            models[row.id.device] = report.device_models.at(row.id.device);
        HistorySeries series{
            row.id, row.metric,
            shared.platform.empty() ? platform_of(report.provenance.machine, models) : shared.platform};
        // Two entries of a config may have rows of the same name, and a history takes one result from a job.
        const std::string job_of_entry = spec->label.empty() ? job_id : job_id + " " + spec->label;
        if (commits.size() > 2 && !spec->params.contains("side")) series.id.params.erase("side");
        for (const auto& [side, value] : values_of_sides(row, commits.size() == 1)) {
            if (side >= commits.size() || commits[side].empty()) continue;
            series.points.push_back({commits[side], value, repository.time_of(commits[side]),
                                     std::isnan(value) ? job_of_entry + " failed" : job_of_entry,
                                     spec->definition.only({settings::Role::workload}).masked().digest(),
                                     options_to_bisect(*spec, series.id)});
        }
        if (!series.points.empty()) all.push_back(std::move(series));
    }
    return all;
}

}  // namespace

fs::path history_file(const settings::OptionSet& options) {
    if (options.has(option::history)) return options.text(option::history);
    fs::path data = own_variable("XDG_DATA_HOME");
    if (data.empty() && own_variable("HOME").empty())
        throw UsageError("neither XDG_DATA_HOME nor HOME is set; set one, or name a file with --history");
    if (data.empty()) data = fs::path(own_variable("HOME")) / ".local/share";
    fs::path project = git::project_root(fs::current_path());
    if (const auto repository = git::Repository::around(project))
        project = fs::canonical(repository->common_folder());
    if (project.filename() == ".git") project = project.parent_path();
    constexpr std::size_t digits = 8;
    return data / "regress" /
           fmt::format("{}-{}.sqlite", project.filename().string(),
                       git::Digest().add(project.native()).text().substr(0, digits));
}

std::vector<HistorySeries> keep_in_history(Report& report, const settings::JobSpec& job,
                                           const settings::OptionSet& options) {
    if (report.interrupted || options.has(option::no_history) || !git::find_working_tree(job.options.folder))
        return {};
    try {
        const std::vector<std::string> commits = commits_measured(report, job, options.has(option::baseline));
        if (std::ranges::all_of(commits, &std::string::empty)) return {};
        std::vector<HistorySeries> series = series_from(report, job, commits);
        if (!series.empty())
            store::HistoryFile(history_file(options), store::Database::Access::shared).add(series);
        std::erase_if(series, [](const HistorySeries& each) { return !each.has_values(); });
        return series;
    } catch (const std::runtime_error& error) {
        report.notes.add(note::not_in_history(error.what()));
        return {};
    }
}

}  // namespace regress::history
