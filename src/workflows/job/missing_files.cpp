#include "workflows/job/missing_files.hpp"

#include <fmt/core.h>

#include "git/repository.hpp"
#include "isolation/foreign_code.hpp"
#include "measure/command_runner.hpp"
#include "shell/paths.hpp"
#include "util/folders.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::job {
namespace {

// The outermost folder or file on the way to one that the working tree has, git ignores and the checkout
// lacks.
fs::path ignored_part_of(const fs::path& file, const fs::path& top, isolation::Inspector& project) {
    std::error_code none;
    fs::path name = file.lexically_normal().lexically_relative(top);
    if (!lies_in(file.lexically_normal(), top) || fs::exists(file, none) ||
        !fs::exists(project.project() / name, none))
        return {};
    const auto next_source = project.sources().lower_bound(name);
    if (next_source != project.sources().end() && lies_in(*next_source, name)) return {};
    while (!fs::exists(top / name.parent_path(), none)) name = name.parent_path();
    return name;
}

std::string hint_for_python(const std::string& module, const build::BuildTree& tree,
                            isolation::Inspector& project) {
    const std::string path = join(split(module, '.'), "/");
    for (const fs::path folder : {".", "src", "lib", "python"}) {
        if (fs::exists(tree.top / folder / path) || fs::exists(tree.top / folder / (path + ".py")))
            return fmt::format(
                "; its checkout has {} where Python does not look, so give --run-env PYTHONPATH={}", module,
                (tree.top / folder).lexically_normal().lexically_relative(tree.folder).string());
        for (const fs::path& file : shell::paths_matching(project.project() / folder, path + ".*")) {
            const fs::path name =
                ignored_part_of(tree.top / file.lexically_relative(project.project()), tree.top, project);
            if (!name.empty())
                return fmt::format(
                    "; its checkout lacks {}, which git ignores, so give --build 'pip install -e .'",
                    name.string());
        }
    }
    return "";
}

// A program names what it misses, whatever its language.
std::string hint_for_checkout(const std::string& text, const build::BuildTree& tree, const fs::path& root) {
    isolation::Inspector project(root);
    static const Regex python_module(R"(No module named '?([\w.]+))");
    if (const Regex::Groups found = python_module.find(text); !found.empty())
        return hint_for_python(std::string(found[1]), tree, project);
    static const Regex path(R"(['"]([^'"\n]+)['"]|([\w@.+-]*[/.][\w@./+-]+))");
    for (const Regex::Groups& found : path.find_all(text)) {
        const fs::path word = found[1].empty() ? found[2] : found[1];
        for (const fs::path& file :
             {tree.folder / word, tree.folder / "node_modules" / word, tree.top / "node_modules" / word}) {
            const fs::path name = ignored_part_of(file, tree.top, project);
            if (name.empty()) continue;
            return fmt::format(
                "; its checkout lacks {0}, which git ignores, so let --build make it{1}", name.string(),
                name.filename() == "node_modules"
                    ? ", as with 'npm ci'"
                    : fmt::format(", or if it is data, name it as $REGRESS_ROOT/{}", name.string()));
        }
    }
    return "";
}

}  // namespace

std::function<std::string(const process::Outcome&)> hints_for(const plan::Side& side,
                                                              const plan::Planned& planned,
                                                              const build::BuildTree& tree) {
    const fs::path root = git::project_root(side.spec->folder);
    const bool has_checkout = side.is_private && !planned.is_compiled_in() && git::find_working_tree(root);
    std::string for_a_program = "; check its path, or PATH";
    if (side.is_private)
        for_a_program = planned.is_compiled_in()
                            ? "; variants are part of regress, so only its own revisions have them"
                            : fmt::format(
                                  "; a private checkout holds only what git sees and {}, and $REGRESS_ROOT "
                                  "names your own",
                                  side.spec->build.artifacts.empty() ? "--build makes" : "--artifact names");
    return [=](const process::Outcome& outcome) -> std::string {
        if (outcome.step == process::Step::command && measure::lacks_a_file(outcome)) return for_a_program;
        return has_checkout && !outcome.was_cut_short() ? hint_for_checkout(outcome.last_lines, tree, root)
                                                        : "";
    };
}

}  // namespace regress::job
