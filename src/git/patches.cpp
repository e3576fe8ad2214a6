#include "git/patches.hpp"

#include "process/launch.hpp"
#include "util/ranges.hpp"
#include "util/temporary_folder.hpp"

namespace regress::git {
namespace {

// The folder need not be a repository, and one above it must not be taken for it.
process::Outcome git_apply(const std::vector<std::string>& options, const fs::path& folder,
                           Environment variables = {}) {
    process::Command command{{"git", "apply", "--whitespace=nowarn"}, folder, std::move(variables)};
    append(command.words, options);
    command.environment["GIT_CEILING_DIRECTORIES"] = folder.parent_path();
    command.environment.merge(without_git_location(inherited_environment()));
    process::Outcome outcome = process::launch(command, {.own_watchdog = true});
    if (tells_of_full_disk(outcome.last_lines)) throw DiskFull(folder);
    if (!outcome.problem.empty() && outcome.ending != process::Ending::exited)
        throw TransientFailure("git, asked to apply a patch, " + outcome.problem);
    return outcome;
}

}  // namespace

void require_patch(const fs::path& patch) {
    const TemporaryFolder folder;
    const process::Outcome outcome = git_apply({"--numstat", patch}, folder.path());
    if (!outcome.problem.empty())
        throw OptionError(Place::of_option("patch"),
                          "git cannot read {} ({}); give what git diff or git format-patch wrote",
                          patch.string(), outcome.last_lines);
}

PatchFit fit_of(const fs::path& patch, const Repository& repository, const std::string& commit) {
    const TemporaryFolder folder;
    GitPlace place = repository.place();
    place.index = folder.path() / "index";
    run_git(place, {"read-tree", "--no-recurse-submodules", commit}, "index " + short_id(commit));
    const auto passes = [&](const char* direction) {
        return git_apply({"--cached", "--check", direction, patch}, folder.path(),
                         {{"GIT_DIR", place.git_folder}, {"GIT_INDEX_FILE", place.index}})
            .problem.empty();
    };
    if (passes("--reverse")) return PatchFit::is_included;
    return passes("--no-reverse") ? PatchFit::applies : PatchFit::conflicts;
}

// One that only adds lines might apply a second time.
void apply_if_it_applies(const fs::path& patch, const fs::path& top) {
    if (git_apply({"--check", "--reverse", patch}, top).problem.empty()) return;
    git_apply({patch}, top);
}

}  // namespace regress::git
