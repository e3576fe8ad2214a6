#include "build/own_packages.hpp"

#include <fmt/core.h>

#include "isolation/file_kinds.hpp"
#include "shell/paths.hpp"
#include "util/folders.hpp"
#include "util/regex.hpp"

namespace regress::build {
namespace {

// By the outermost folder of packages, since npm's own lie within its folder. Empty if it is in none.
std::string module_holding(const fs::path& file) {
    static const Regex place(
        R"(/(?:site|dist)-packages/(\w+)(?:/|\.py\z|\.[\w.-]*so\z)|/node_modules/((?:@[^/]+/)?[^/.][^/]*)/)");
    const Regex::Groups found = place.find(file.native());
    return found.empty() ? "" : std::string(found[1]) + std::string(found[2]);
}

// The same for a folder on Python's path by any other name, unless that is its own library.
std::string module_loaded_from(const fs::path& file) {
    if (file.extension() != ".py") return "";
    const fs::path module = file.stem() == "__init__" ? file.parent_path() : file.parent_path() / file.stem();
    const fs::path folder = module.parent_path();
    return fs::exists(folder / "__init__.py") || fs::exists(folder / "os.py") ? "" : module.filename();
}

std::set<std::string> modules_set_up_in(const BuildTree& tree) {
    std::set<std::string> modules;
    for (const auto& [top, pattern] : {std::pair(tree.prefix, ".python/lib/*/site-packages/*"),
                                       {tree.folder, ".venv/lib/*/site-packages/*"},
                                       {tree.folder, "*/lib/*/site-packages/*"},
                                       {tree.folder, "node_modules/*"},
                                       {tree.folder, "node_modules/@*/*"}}) {
        for (const fs::path& entry : shell::paths_matching(top, pattern))
            modules.insert(module_holding(fs::is_directory(entry) ? entry / "" : entry));
    }
    return modules;
}

// Many a package also installs a module with a common name, such as tests.
std::set<std::string> distinctive_modules_of(const packages::Package& package) {
    std::set<std::string> modules(package.modules.begin(), package.modules.end());
    if (modules.size() == 1) return modules;
    std::erase_if(modules, [name = packages::normal_name(package.name)](const std::string& module) {
        return name.find(packages::normal_name(module)) == std::string::npos;
    });
    return modules;
}

[[noreturn]] void refuse_packages(const BuildTree& tree, const std::string& who, const std::string& what) {
    throw TransientFailure(
        fmt::format("{} did not run with {}: it {}; start python or node by its name alone, on a script "
                    "named by a relative path, and with no "
                    "other copy on its search path (or, if that is meant, give --no-isolation-check)",
                    who, tree.packages ? "its --packages" : "the packages that were set up for it", what));
}

}  // namespace

void require_own_packages(const trace::FileTrace& files, const BuildTree& tree, const std::string& who) {
    if (!files.is_complete) return;
    std::set<std::string> unused = tree.is_set_up ? modules_set_up_in(tree) : std::set<std::string>();
    std::set<std::string> distinctive;
    if (tree.packages) {
        for (const auto& [name, package] : tree.packages->installed.packages) {
            unused.insert(package.modules.begin(), package.modules.end());
            distinctive.merge(distinctive_modules_of(package));
        }
    }
    // Python and its installers load these from any environment that they see.
    for (const char* name : {"", "__pycache__", "_distutils_hack", "_virtualenv", "pip"}) unused.erase(name);
    if (unused.empty()) return;
    const auto is_own = [&](const fs::path& file) {
        return (tree.is_set_up && tree.holds(file)) ||
               (tree.packages && lies_in(file, tree.packages->seen_from(tree.folder)));
    };
    for (const fs::path& file : files.read) {
        if (is_own(file)) unused.erase(module_holding(isolation::source_of(file)));
    }
    for (const fs::path& opened : files.read) {
        const fs::path file = isolation::source_of(opened);
        // A folder for compiled modules repeats their sources' paths.
        if (is_own(file) || file.extension() == ".pyc" || !isolation::is_plain_file(file)) continue;
        const std::string loose = module_loaded_from(file);
        if (unused.contains(module_holding(file)) || (unused.contains(loose) && distinctive.contains(loose)))
            refuse_packages(tree, who, "used " + file.string());
    }
}

void require_use_of_packages(const trace::FileTrace& files, const BuildTree& tree, const std::string& who) {
    if (!tree.packages || !files.is_complete || tree.build) return;
    const fs::path own = tree.packages->seen_from(tree.folder);
    if (std::ranges::none_of(files.read, [&](const fs::path& file) { return lies_in(file, own); }))
        refuse_packages(tree, who, "opened no file of theirs");
}

}  // namespace regress::build
