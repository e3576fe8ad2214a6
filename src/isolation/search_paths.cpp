#include "isolation/search_paths.hpp"

#include <array>
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/strings.hpp"

namespace regress::isolation {

namespace {

constexpr const char* python_path = "PYTHONPATH";
constexpr std::array path_variables{"LD_LIBRARY_PATH", "PATH",    python_path, "NODE_PATH",
                                    "PERL5LIB",        "RUBYLIB", "CLASSPATH"};

// The innermost of these folders of the project that holds the file.
fs::path folder_holding(const fs::path& file, const std::vector<std::string>& folders,
                        const fs::path& project) {
    fs::path innermost;
    for (const std::string& each : folders) {
        std::error_code none;
        const fs::path folder = each.starts_with('/') ? fs::canonical(each, none) : "";
        if (!folder.empty() && lies_in(folder, project) && lies_in(file, folder) && folder > innermost)
            innermost = folder;
    }
    return innermost;
}

// The folder from which Python imports the module. An editable install may name it in a .pth file.
fs::path import_root(const fs::path& module, const TracedRun& run) {
    for (const fs::path& file : run.files.read) {
        if (file.extension() != ".pth") continue;
        if (fs::path folder = folder_holding(module, split(read_file(file), '\n'), run.project);
            !folder.empty())
            return folder;
    }
    fs::path folder = module.parent_path();
    while (fs::exists(folder / "__init__.py") && folder != run.project && folder != run.tree.top)
        folder = folder.parent_path();
    return folder;
}

}  // namespace

std::string SearchPaths::add_cure(const ForeignFile& foreign, const TracedRun& run,
                                  const Environment& environment) {
    const auto add = [&](const std::string& variable, const fs::path& folder, const fs::path& top) {
        return folders_.emplace(variable, folder.lexically_relative(top)).second;
    };
    const bool is_python =
        foreign.path.extension() == ".py" || fs::exists(foreign.path.parent_path() / "__init__.py");
    if (foreign.origin == ForeignFile::Origin::installed_copy)
        return is_python && add(python_path, import_root(foreign.own, run), run.tree.top) ? python_path : "";
    if (foreign.origin != ForeignFile::Origin::working_tree || run.shared.contains(foreign.path)) return "";
    for (const char* variable : path_variables) {
        if (!environment.contains(variable)) continue;
        const fs::path folder =
            folder_holding(foreign.path, split(environment.at(variable), ':'), run.project);
        if (!folder.empty() && add(variable, folder, run.project)) return variable;
    }
    if (!is_python) return "";
    const fs::path folder = import_root(foreign.path, run);
    bool is_new = add(python_path, folder, run.project);
    for (const fs::path& driver : run.shared) {
        if (driver.parent_path() == folder) is_new |= script_folders_.insert(folder).second;
    }
    return is_new ? python_path : "";
}

void SearchPaths::apply(const build::BuildTree& tree, Environment& environment) const {
    const auto prepend = [&](const std::string& variable, const fs::path& folder) {
        std::string& path = environment[variable];
        path.insert(0, folder.string() + (path.empty() ? "" : ":"));
    };
    for (const fs::path& folder : script_folders_) {
        environment["PYTHONSAFEPATH"] = "1";
        prepend(python_path, folder);
    }
    for (const auto& [variable, folder] : folders_)
        prepend(variable, folder == "." ? tree.top : tree.top / folder);
}

}  // namespace regress::isolation
