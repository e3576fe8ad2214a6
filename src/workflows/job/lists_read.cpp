#include "workflows/job/lists_read.hpp"

#include "shell/paths.hpp"
#include "util/folders.hpp"
#include "util/regex.hpp"

namespace regress::job {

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
