#include "isolation/search_paths.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "shell/paths.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/regex.hpp"

namespace regress::isolation {
namespace {

constexpr const char* python_path = "PYTHONPATH";

// The innermost path in the text that lies in the project and holds the file, as it is written there.
std::string path_holding(const fs::path& file, const std::string& text, const fs::path& project) {
    static const Regex whole(R"(/[^:;\n"']*)");
    static const Regex word(R"(/[^:;,\s"']*)");
    std::string innermost;
    for (const Regex* path : {&whole, &word}) {
        for (const Regex::Groups& found : path->find_all(text)) {
            std::error_code none;
            const fs::path folder = fs::canonical(found[0], none);
            if (!none && lies_in(folder, project) && lies_in(file, folder) &&
                found[0].size() > innermost.size())
                innermost = found[0];
        }
    }
    return innermost;
}

}  // namespace

std::string SearchPaths::redirect(const fs::path& file, const Environment& environment,
                                  const fs::path& project, bool only_lists) {
    static const Regex list(R"((?:PATH|LIB)\z)");
    std::string changed;
    for (const auto& [variable, value] : environment) {
        if (list.is_in(variable) != only_lists || variable == shell::root_variable || variable == "HOME" ||
            variable.ends_with("PWD"))
            continue;
        const std::string path = path_holding(file, value, project);
        if (!path.empty() &&
            changes_
                .insert({variable, fs::canonical(path).lexically_relative(project), only_lists ? "" : path})
                .second)
            changed = variable;
    }
    return changed;
}

bool SearchPaths::add_python_path(const ForeignFile& foreign, const TracedCommand& command,
                                  const fs::path& project) {
    const bool is_installed = foreign.origin == ForeignFile::Origin::installed_copy;
    const fs::path& top = is_installed ? command.tree.top : project;
    const fs::path& module = is_installed ? foreign.own : foreign.path;
    fs::path folder = module.parent_path();
    if (module.empty() || (module.extension() != ".py" && !fs::exists(folder / "__init__.py"))) return false;
    while (fs::exists(folder / "__init__.py") && folder != top) folder = folder.parent_path();
    // An editable install names the folder, which a namespace package does not show.
    for (const fs::path& file : command.files.read) {
        const std::string named =
            file.extension() == ".pth" ? path_holding(module, read_file(file), project) : "";
        if (!named.empty()) folder = fs::canonical(named);
    }
    bool is_new = changes_.insert({python_path, folder.lexically_relative(top), ""}).second;
    for (const fs::path& driver : shared_paths(command.text, project)) {
        if (driver.parent_path() == folder && driver.extension() == ".py")
            is_new |= script_folders_.insert(folder).second;
    }
    return is_new;
}

std::optional<SearchPaths::Cure> SearchPaths::add_cure(const std::vector<ForeignFile>& files,
                                                       const TracedCommand& command,
                                                       const Environment& environment,
                                                       const fs::path& project) {
    const std::set<fs::path> named = shared_paths(command.text, project);
    for (const ForeignFile& foreign : files) {
        if (foreign.origin == ForeignFile::Origin::other_side || named.contains(foreign.path)) continue;
        const bool is_in_project = foreign.origin == ForeignFile::Origin::working_tree;
        std::string variable = is_in_project ? redirect(foreign.path, environment, project, true) : "";
        if (variable.empty() && add_python_path(foreign, command, project)) variable = python_path;
        if (variable.empty() && is_in_project && !foreign.is_harmless)
            variable = redirect(foreign.path, environment, project, false);
        if (!variable.empty()) return Cure{variable, foreign};
    }
    return std::nullopt;
}

void SearchPaths::apply(const Checkout& tree, Environment& environment) const {
    const auto prepend = [&](const std::string& variable, const fs::path& folder) {
        std::string& path = environment[variable];
        path.insert(0, folder.string() + (path.empty() ? "" : ":"));
    };
    for (const fs::path& folder : script_folders_) {
        environment["PYTHONSAFEPATH"] = "1";
        prepend(python_path, folder);
    }
    for (const auto& [variable, folder, replaces] : changes_) {
        const fs::path own = folder == "." ? tree.top : tree.top / folder;
        if (replaces.empty()) {
            prepend(variable, own);
        } else if (environment.contains(variable)) {
            boost::replace_all(environment[variable], replaces,
                               own.string() + (replaces.ends_with('/') ? "/" : ""));
        }
    }
}

}  // namespace regress::isolation
