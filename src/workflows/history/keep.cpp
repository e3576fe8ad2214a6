#include "workflows/history/keep.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "build/build_tree.hpp"
#include "git/digest.hpp"
#include "plan/sides.hpp"
#include "process/shell.hpp"
#include "settings/recipe.hpp"
#include "stats/summary.hpp"
#include "util/errors.hpp"
#include "util/regex.hpp"

namespace regress {
namespace fs = std::filesystem;
namespace {

std::string options_to_bisect(const Settings& settings, const Row& row) {
    OptionValues recipe = settings.label.empty() || settings.origin.place.empty()
                              ? recipe_of(settings.recipe)
                              : OptionValues{{"benchmark", {settings.label}}};
    if (recipe.contains("benchmark") && settings.recipe.contains("config"))
        recipe["config"] = settings.recipe.at("config");
    if (title_of(row.id) != settings.label &&
        (settings.harness || !row.id.case_name.empty() || !row.id.params.empty()))
        recipe["filter"] = {fmt::format("^{}$", escape_in_pattern(title_of(row.id)))};
    return command_line(words_of(recipe));
}

std::string definition_of(const Settings& settings) {
    Digest digest;
    for (const Difference& option : workload_differences({}, settings.recipe))
        digest.add(option.what).add(option.b);
    return digest.text();
}

}  // namespace

fs::path usual_history(const fs::path& folder) {
    fs::path data = variable("XDG_DATA_HOME");
    if (data.empty() && variable("HOME").empty())
        throw UsageError("neither XDG_DATA_HOME nor HOME is set; set one, or name a file with --history");
    if (data.empty()) data = fs::path(variable("HOME")) / ".local/share";
    fs::path project = project_root(folder);
    if (const auto repository = Repository::around(project))
        project = fs::canonical(repository->common_folder());
    if (project.filename() == ".git") project = project.parent_path();
    constexpr std::size_t digits = 8;
    return data / "regress" /
           fmt::format("{}-{}.sqlite", project.filename().string(),
                       Digest().add(project.native()).text().substr(0, digits));
}

std::vector<HistorySeries> series_from(const Report& report, const Definitions& definitions,
                                       const std::vector<std::string>& commits) {
    const Settings& shared = definitions.front();
    const Repository repository = open_repository(shared, "--history");
    const std::string job = fmt::format("{} {}", report.provenance.date, report.provenance.seed);
    std::vector<HistorySeries> all;
    for (const Row& row : report.rows) {
        const auto settings = std::ranges::find(definitions, row.benchmark, &Settings::label);
        if (settings == definitions.end() || !row.error.empty()) continue;
        Params models;
        if (report.device_models.contains(row.id.device))
            models[row.id.device] = report.device_models.at(row.id.device);
        HistorySeries series{
            row.id, row.metric,
            shared.platform.empty() ? platform_of(report.provenance.machine, models) : shared.platform};
        for (std::size_t side = 0; side < commits.size(); ++side) {
            const std::optional<Series>& measured = side == 0 ? row.a : row.b;
            if (commits[side].empty() || !measured || measured->samples.empty()) continue;
            series.points.push_back({commits[side], median(measured->samples),
                                     repository.time_of(commits[side]), job, definition_of(*settings),
                                     options_to_bisect(*settings, row)});
        }
        if (!series.points.empty()) all.push_back(std::move(series));
    }
    return all;
}

}  // namespace regress
