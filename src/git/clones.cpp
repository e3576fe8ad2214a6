#include "git/clones.hpp"

#include "git/git.hpp"
#include "process/launch.hpp"

namespace regress::git {

void clone_bare(const std::string& url, const fs::path& folder) {
    try {
        process::launch_or_fail({{"git", "clone", "--bare", "--quiet", "--origin=origin", "--", url, folder},
                                 folder.parent_path(),
                                 without_git_location(inherited_environment())},
                                {.own_watchdog = true}, "git, asked to clone it,");
    } catch (const Failure& failure) {
        throw TransientFailure(failure.what());
    }
    run_git({folder, folder}, {"config", "--remove-section", "remote.origin"}, "forget the URL");
}

void fetch_into_bare(const std::string& url, const fs::path& folder) {
    run_git({folder, folder},
            {"fetch", "--quiet", "--update-head-ok", "--no-write-fetch-head", "--", url,
             "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"},
            "fetch from it");
}

}  // namespace regress::git
