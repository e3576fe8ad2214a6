#include "workflows/job/own_packages.hpp"

#include <fmt/core.h>

#include "isolation/file_kinds.hpp"
#include "shell/paths.hpp"
#include "util/folders.hpp"
#include "util/regex.hpp"

namespace regress::job {
namespace {

// By the outermost folder of packages, since npm's own lie within its folder. Empty if it is in none.
std::string module_holding(const fs::path& file) {
    static const Regex place(
        R"(/(?:site|dist)-packages/(\w+)(?:/|\.py\z|\.[\w.-]*so\z)|/node_modules/((?:@[^/]+/)?[^/.][^/]*)/)");
    const Regex::Groups found = place.find(file.native());
    return found.empty() ? "" : std::string(found[1]) + std::string(found[2]);
}

}  // namespace

void require_own_packages(const trace::FileTrace& files, const build::BuildTree& tree,
                          const std::string& who) {
    if (!tree.packages || !files.is_complete) return;
    const fs::path own = tree.packages->seen_from(tree.folder);
    std::set<std::string> unused;
    for (const auto& [name, package] : tree.packages->installed.packages)
        unused.insert(package.modules.begin(), package.modules.end());
    // Python loads these from any environment that it sees, whatever the script does.
    for (const char* name : {"_distutils_hack", "_virtualenv", "pip"}) unused.erase(name);
    bool has_used_any = tree.build != nullptr;  // a build may have bundled them
    for (const fs::path& file : files.read) {
        if (!lies_in(file, own)) continue;
        has_used_any = true;
        unused.erase(module_holding(isolation::source_of(file)));
    }
    const auto refuse = [&](const std::string& what) {
        throw TransientFailure(
            fmt::format("{} did not run with its --packages: it {}; start python or node by its name alone, "
                        "on a script named by a "
                        "relative path (or, if that is meant, give --no-isolation-check)",
                        who, what));
    };
    for (const fs::path& file : files.read) {
        if (unused.contains(module_holding(isolation::source_of(file))) && isolation::is_plain_file(file))
            refuse("used " + file.string());
    }
    if (!has_used_any) refuse("opened no file of theirs");
}

bool may_install_from(const std::string& file, const plan::Side& side, const plan::Planned& planned,
                      JobContext& job) {
    static const Regex installs_as_it_runs(R"(\buv\s+run\b)");
    if (installs_as_it_runs.is_in(plan::subject_of(side, planned))) return file.ends_with("uv.lock");
    if (!side.spec->build.needs_checkout()) return false;
    const build::BuildTree tree = job.tree_of(side, planned);
    for (const std::string& pattern : side.spec->build.setup_inputs) {
        for (const fs::path& input : shell::paths_matching(tree.folder, pattern)) {
            if (lies_in(tree.top / file, input.lexically_normal())) return true;
        }
    }
    return tree.build ? tree.build->opened.contains(file) || !tree.build->is_complete
                      : !side.spec->build.command.empty();
}

}  // namespace regress::job
