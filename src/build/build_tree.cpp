#include "build/build_tree.hpp"

#include "build/cargo.hpp"
#include "build/python_layer.hpp"
#include "git/repository.hpp"
#include "process/lock.hpp"
#include "shell/paths.hpp"
#include "shell/words.hpp"

namespace regress::build {

Environment variables_for(const settings::SideSpec& side, const shell::Placeholders& values) {
    Environment variables;
    for (const auto& [name, value] : side.environment) variables[name] = shell::fill_text(value, values);
    return variables;
}

Environment run_variables_for(const settings::SideSpec& side, const shell::Placeholders& values) {
    Environment variables;
    for (const auto& [name, value] : side.run_environment) variables[name] = shell::fill_text(value, values);
    return variables;
}

process::Command command_at(const BuildTree& tree, const std::string& line, shell::Placeholders values,
                            const settings::SideSpec& side) {
    const fs::path start = tree.top / side.folder.lexically_relative(git::project_root(side.folder));
    const fs::path root = side.venue ? tree.top : git::project_root(side.folder);
    values[prefix_placeholder] = {tree.prefix};
    // A venue has variables of its own.
    Environment environment = side.venue ? Environment() : inherited_environment();
    if (tree.top != root) {
        environment = git::without_git_location(std::move(environment));
        // Paths are hashed relative to this, so that ccache hits across checkouts.
        environment["CCACHE_BASEDIR"] = tree.top.parent_path();
        if (!environment.contains("CCACHE_HASHDIR")) environment["CCACHE_NOHASHDIR"] = "1";
    }
    environment["PWD"] = tree.folder;
    environment[shell::root_variable] = root;
    environment[process::lock_variable] = "1";
    for (const auto& [name, value] : variables_for(side, values)) environment[name] = value;
    if (tree.top != root && shares_cargo_target(tree.top, tree.folder, environment))
        environment[cargo_target_variable] = tree.top / "target";
    if (tree.packages) tree.packages->activate(start, environment);
    activate_python_layer(tree.prefix, environment);
    for (const fs::path& folder : tree.libraries) {
        std::string& path = environment["LD_LIBRARY_PATH"];
        path.insert(0, folder.string() + (path.empty() ? "" : ":"));
    }
    return {shell::words_for(shell::fill_command(line, values)), tree.folder, std::move(environment)};
}

process::Command run_command_at(BuildTree tree, const std::string& line, shell::Placeholders values,
                                const settings::SideSpec& side) {
    values[prefix_placeholder] = {tree.prefix};
    if (!side.run_folder.empty())
        tree.folder = (tree.folder / shell::fill_text(side.run_folder.native(), values)).lexically_normal();
    process::Command command = command_at(tree, line, values, side);
    for (const auto& [name, value] : run_variables_for(side, values)) command.environment[name] = value;
    return command;
}

}  // namespace regress::build
