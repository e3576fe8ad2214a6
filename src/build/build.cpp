#include "build/build.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "build/build_inputs.hpp"
#include "git/conversion.hpp"
#include "git/digest.hpp"
#include "git/working_tree.hpp"
#include "process/launch.hpp"
#include "shell/paths.hpp"
#include "shell/secrets.hpp"
#include "store/build_logs.hpp"
#include "store/cache.hpp"
#include "util/errors.hpp"
#include "util/folders.hpp"

namespace regress::build {
namespace {

// Build tools turn a killed compiler or a full disk into an ordinary exit status, so only their words tell.
class OutputWatch {
public:
    void add(std::string_view bytes) {
        constexpr std::size_t longest_sign = 40;
        static constexpr std::array signs_of_a_signal{
            "Killed\n",          "Killed signal",  "Terminated\n",
            "Terminated signal", "] Interrupt",    "] Hangup",
            "Error 137",         "Error 143",      "code=137",
            "signal: killed",    "SIGKILL: kill",  "SIGTERM: term",
            "signal SIGKILL",    "signal SIGTERM", "Signals.SIGKILL",
            "Signals.SIGTERM",   "(SIGKILL)",      "(SIGTERM)",
            "memory exhausted",  "out of memory",  "Cannot allocate memory"};
        recent_ += bytes;
        if (log.append(bytes).size() > 2 * most_log_bytes) log.erase(0, log.size() - most_log_bytes);
        const auto is_there = [&](const char* sign) { return recent_.find(sign) != std::string::npos; };
        killed = killed || std::ranges::any_of(signs_of_a_signal, is_there);
        disk_full = disk_full || git::tells_of_full_disk(recent_);
        recent_.erase(0, recent_.size() - std::min(recent_.size(), longest_sign));
    }

    static constexpr std::size_t most_log_bytes = 4U << 20U;

    std::string log;  // its end, if it is longer
    bool killed = false;
    bool disk_full = false;

private:
    std::string recent_;
};

// The side as its build sees it.
settings::SideSpec as_built(settings::SideSpec side) {
    if (side.build.environment) side.environment = *side.build.environment;
    return side;
}

void add_named_paths(const std::string& text, const fs::path& root, Recipe& recipe) {
    for (const fs::path& path : shell::paths_named(text, root)) {
        const std::string name = path.lexically_relative(root);
        recipe.add(name, path.native());
        // A folder's ignored files, such as other builds, are not inputs.
        if (fs::is_directory(path) && git::find_working_tree(root)) {
            recipe.add(name, git::WorkingTree(root, store::cache_folder()).content_in(path));
        } else {
            recipe.add_content(name, fs::canonical(path));
        }
    }
}

// That of the setup is the same whatever is built after it.
Recipe inputs_of(const Build& build) {
    const fs::path root = git::project_root(build.side->spec->folder);
    const settings::BuildSpec& spec = build.spec();
    const bool is_setup = build.is_setup;
    Environment environment = variables_for(as_built(*build.side->spec), build.values);
    environment.merge(inherited_environment());
    environment[shell::root_variable] = root;
    environment.erase("PWD");  // the build has its own

    Recipe recipe;
    recipe.add("the command or --env", build.text())
        .add(tools_of(
            shell::fill_command(spec.setup.empty() || is_setup ? build.line : spec.setup + " " + build.line,
                                build.values),
            environment))
        .add("--artifact", is_setup ? std::vector<std::string>() : spec.artifacts)
        .add("the folder where it starts", build.start().native());
    add_named_paths(build.text(), root, recipe);
    for (const fs::path& input : spec.inputs)
        recipe.add_content(input.lexically_proximate(root), fs::canonical(input));
    if (!spec.setup.empty()) recipe.add("--setup-input", spec.setup_inputs);
    return recipe;
}

}  // namespace

std::string Build::text() const {
    std::string text = shell::fill_command(line, values);
    for (const auto& [name, value] : variables_for(as_built(*side->spec), values))
        text += fmt::format("\n{}={}", name, value);
    return spec().setup.empty() ? text : text + "\n" + shell::fill_command(spec().setup, values);
}

std::string Build::inputs_digest() const {
    return inputs_of(*this).text();
}

Recipe Build::recipe() const {
    Recipe recipe;
    recipe.add(inputs_of(*this))
        .add(lasting_variables(inherited_environment()))
        .add("--layouts", spec().records_links && !is_setup ? "with links" : "")
        .add("git's filters", git::conversions_in(git::project_root(side->spec->folder)))
        .add("--via", own_variable(place_variable))
        .add("--packages", packages ? packages->digest : "");
    return recipe;
}

fs::path Build::start() const {
    return at_top ? "." : side->spec->folder.lexically_relative(git::project_root(side->spec->folder));
}

BuildTree Build::tree_at(const fs::path& top, const fs::path& prefix) const {
    BuildTree tree{{top, start() == "." ? top : top / start(), prefix}};
    tree.packages = packages;
    tree.is_set_up = !spec().setup.empty();
    // The user may stand in a folder that this commit lacks, such as one for builds.
    fs::create_directories(tree.folder);
    fs::create_directories(prefix);
    if (!line.empty() && spec().records_links) tree.links = top.parent_path() / links_folder;
    return tree;
}

std::string Build::subject() const {
    return plan::naming(fmt::format("the {} '{}'", is_setup ? "setup" : "build", line),
                        side->shares_build ? plan::Side() : *side);
}

std::string Build::title() const {
    if (!side->commit)
        return shell::with_secrets_masked(
            plan::naming("a copy of the working tree", side->shares_build ? plan::Side() : *side));
    return side->edits || !side->lock_file.empty()
               ? side->name
               : fmt::format("{} {}", plan::version_of(*side), side->commit->subject);
}

process::Command Build::command_in(const BuildTree& tree) const {
    return command_at(tree, line, values, as_built(*side->spec));
}

process::Outcome Build::run(const process::Command& command, const std::optional<trace::Tracing>& tracing,
                            process::Executor& executor) const {
    OutputWatch watch;
    process::Outcome outcome =
        executor.build(command, {.timeout = spec().timeout,
                                 .spare_leftovers = true,
                                 .own_watchdog = true,
                                 .on_output = [&](std::string_view bytes) { watch.add(bytes); },
                                 .trace = tracing});
    if (outcome.problem.empty()) return outcome;
    if (watch.disk_full || is_disk_full(command.folder)) throw DiskFull(subject());
    constexpr std::size_t digits = 8;
    const std::string id = git::Digest().add(title()).add(text()).add(watch.log).text().substr(0, digits);
    const bool has_log =
        !watch.log.empty() && store::keep_build_log(id, shell::output_with_secrets_masked(watch.log));
    outcome.problem =
        process::with_output(outcome.problem + (has_log ? store::pointer_to_build_log(id) : ""), outcome);
    if (outcome.was_cut_short() || watch.killed)
        throw TransientFailure(fmt::format("{} {}", subject(), outcome.problem));
    return outcome;
}

shell::Placeholders placeholders_of(const plan::Side& side, const BenchmarkId& id) {
    shell::Placeholders values = side.values;
    for (const auto& [name, value] : id.params) values[name] = {value};
    values.try_emplace(plan::device_placeholder, std::vector{id.device});
    return values;
}

Build build_for(const plan::Side& side, const plan::Planned& planned) {
    Build build{&side, side.spec->build.command, placeholders_of(side, planned.id), planned.is_compiled_in()};
    if (build.line.empty() && side.is_private && planned.is_compiled_in())
        build.line =
            "cmake --preset default -DREGRESS_TESTS=OFF && cmake --build --preset default --target regress";
    return build;
}

}  // namespace regress::build
