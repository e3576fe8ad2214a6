#include "build/build_tree.hpp"

#include "build/build_inputs.hpp"
#include "git/repository.hpp"
#include "process/machine_lock.hpp"
#include "process/shell.hpp"

namespace regress {

Environment variables_for(const SideSpec& side, const Placeholders& values) {
    Environment variables;
    for (const auto& [name, value] : side.environment) variables[name] = fill_text(value, values);
    return variables;
}

Environment run_variables_for(const SideSpec& side, const Placeholders& values) {
    Environment variables;
    for (const auto& [name, value] : side.run_environment) variables[name] = fill_text(value, values);
    return variables;
}

Command command_at(const BuildTree& tree, const std::string& line, Placeholders values,
                   const SideSpec& side) {
    const fs::path root = project_root(side.folder);
    values[prefix_placeholder] = {tree.prefix};
    Environment environment = inherited_environment();
    if (tree.top != root) {
        environment = without_git_location(std::move(environment));
        // Paths are hashed relative to this, so that ccache hits across checkouts.
        environment["CCACHE_BASEDIR"] = tree.top.parent_path();
        if (!environment.contains("CCACHE_HASHDIR")) environment["CCACHE_NOHASHDIR"] = "1";
    }
    environment["PWD"] = tree.folder;
    environment[root_variable] = root;
    environment[lock_variable] = "1";
    for (const auto& [name, value] : variables_for(side, values)) environment[name] = value;
    for (const fs::path& folder : tree.libraries) {
        std::string& path = environment["LD_LIBRARY_PATH"];
        path.insert(0, folder.string() + (path.empty() ? "" : ":"));
    }
    return {words_for(fill_command(line, values)), tree.folder, std::move(environment)};
}

Command run_command_at(BuildTree tree, const std::string& line, Placeholders values, const SideSpec& side) {
    values[prefix_placeholder] = {tree.prefix};
    if (!side.run_folder.empty())
        tree.folder = (tree.folder / fill_text(side.run_folder.native(), values)).lexically_normal();
    Command command = command_at(tree, line, values, side);
    for (const auto& [name, value] : run_variables_for(side, values)) command.environment[name] = value;
    return command;
}

}  // namespace regress
