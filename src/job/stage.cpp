#include "job/stage.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "job/variant_params.hpp"
#include "measure/metrics.hpp"
#include "measure/worker_runner.hpp"
#include "process/shell.hpp"
#include "repo/checkout.hpp"
#include "results/errors.hpp"
#include "results/units.hpp"

namespace regress {
namespace fs = std::filesystem;
namespace {

constexpr const char* prefix_name = "prefix";

// A variant at a revision runs in the `regress` of that revision.
constexpr const char* own_build =
    "cmake --preset default -DREGRESS_TESTS=OFF && cmake --build --preset default --target regress";
constexpr const char* own_product = "build/regress";

std::string naming(std::string_view what, const Side& side) {
    return side.name.empty() ? std::string(what) : fmt::format("{} ({})", side.name, what);
}

Params placeholders_of(const BenchmarkId& id) {
    Params values = id.params;
    values.emplace(device_placeholder, id.device);
    return values;
}

}  // namespace

fs::path project_root(const fs::path& folder) {
    return find_working_tree(folder).value_or(folder);
}

Stage::Stage(const Settings& settings, Progress& progress)
    : settings_(&settings), progress_(&progress), root_(project_root(settings.folder)) {}

std::vector<Benchmark> Stage::benchmarks(const Plan& plan, const std::vector<Side>& sides) {
    std::vector<Benchmark> all;
    for (const Planned& planned : plan) {
        all.push_back({planned.id, planned.metrics, contender(sides.front(), planned)});
        if (sides.size() > 1) all.back().b = contender(sides.back(), planned);
    }
    return all;
}

Contender Stage::contender(const Side& side, const Planned& planned) {
    const Site& site = site_for(side, planned);
    const Params params = placeholders_of(planned.id);
    if (!planned.device_model.empty()) device_models_[planned.id.device] = planned.device_model;
    const std::string subject = value_for(side, planned.subjects);
    RunSetup setup{
        .name =
            naming(planned.is_variant() ? "the worker for " + subject : fmt::format("'{}'", subject), side),
        .command = command_at(site, subject, params),
        .timeout = settings_->timeout,
        .measure_memory = std::ranges::count(planned.metrics, metrics::rss, &Metric::name) > 0,
        .hint_if_missing = side.is_private
                               ? "; a private checkout holds only what git sees and --build makes, "
                                 "and $REGRESS_ROOT names your own"
                               : "; check its path, or PATH"};
    if (!settings_->prepares.empty())
        setup.prepare = command_at(site, value_for(side, settings_->prepares), params);

    if (planned.is_variant()) {
        setup.command.words = {side.is_private ? site.tree / own_product : fs::path(own_program)};
        const VariantParams how(planned.id.params);
        const bool device_time = std::ranges::count(planned.metrics, metrics::device, &Metric::name) > 0;
        const WorkerRequest request{planned.id.case_name, planned.id.device, how.devices, how.cold,
                                    device_time,          {subject}};
        return {std::make_unique<WorkerRunner>(std::move(setup), request, planned.metrics)};
    }
    std::optional<Extraction> extraction;
    if (const auto& pattern = settings_->extract)
        extraction = {*pattern, seconds_in(settings_->unit).value_or(1)};
    return {std::make_unique<CommandRunner>(std::move(setup), std::move(extraction))};
}

const Stage::Site& Stage::site_for(const Side& side, const Planned& planned) {
    std::string line = value_for(side, settings_->builds);
    if (line.empty() && side.is_private && planned.is_variant()) line = own_build;

    std::pair key{side.shares_build ? "" : side.name, placeholders_of(planned.id)};
    std::erase_if(key.second,
                  [&](const auto& param) { return line.empty() || !affects_build(param.first, *settings_); });
    if (const auto found = sites_.find(key); found != sites_.end()) return found->second;

    Site site = make_site(side, planned.is_variant());
    if (!line.empty()) build(line, side, site, key.second);
    return sites_.emplace(std::move(key), std::move(site)).first->second;
}

Stage::Site Stage::make_site(const Side& side, bool at_top) {
    Site site{root_, settings_->folder};
    if (!side.is_private && !is_mentioned(prefix_name, *settings_)) return site;
    if (!workspace_) workspace_.emplace(cache_folder());
    const fs::path home = workspace_->new_folder();
    site.prefix = home / "prefix";
    fs::create_directory(site.prefix);
    if (!side.is_private) return site;

    site.tree = home / "tree";
    fill_tree(side, site.tree);
    site.folder = at_top || settings_->folder == root_
                      ? site.tree
                      : site.tree / settings_->folder.lexically_relative(root_);
    // The user may stand in a folder that this commit lacks, such as one for builds.
    fs::create_directories(site.folder);
    return site;
}

void Stage::fill_tree(const Side& side, const fs::path& tree) {
    const fs::path cache = fs::canonical(cache_folder());
    if (side.commit) {
        for (const std::string& path : check_out(Repository(root_), side.commit->id, tree)) {
            warnings_.insert(
                fmt::format("Submodule {} was left empty where your copy lacks its commit; try git submodule "
                            "update --init.",
                            path));
        }
    } else if (find_working_tree(root_)) {
        copy_working_tree(Repository(root_), tree, cache);
    } else {
        copy_folder(root_, tree, cache);
    }
}

void Stage::build(const std::string& line, const Side& side, const Site& site, const Params& params) {
    const Side named = side.shares_build ? Side() : side;
    progress_->step(side.commit
                        ? fmt::format("Building {} {}", short_id(side.commit->id), side.commit->subject)
                        : "Building " + naming("a copy of the working tree", named));
    ++builds_;
    launch_or_fail(command_at(site, line, params),
                   {.timeout = settings_->build_timeout, .spare_leftovers = true},
                   naming(fmt::format("the build '{}'", line), named));
}

Command Stage::command_at(const Site& site, const std::string& line, const Params& params) const {
    Placeholders values = params;
    values[prefix_name] = site.prefix;
    Command command{words_for(fill_command(line, values)), site.folder, inherited_environment()};
    if (site.tree != root_) command.environment = without_git_location(std::move(command.environment));
    command.environment["PWD"] = site.folder;
    command.environment["REGRESS_ROOT"] = root_;
    for (const auto& [name, value] : settings_->environment)
        command.environment[name] = fill_text(value, values);
    return command;
}

}  // namespace regress
