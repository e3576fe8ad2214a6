#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "build/build.hpp"
#include "build/incremental_checkout.hpp"
#include "build/isolated_builds.hpp"
#include "build/setups.hpp"
#include "build/sources.hpp"
#include "build/workspace.hpp"
#include "process/lock.hpp"

namespace regress::build {

// The sources are to blame, so building them again would not help.
class BuildFailed : public Failure {
public:
    BuildFailed(const Build& build, std::string how)
        : Failure(build.subject() + " " + how), error(std::move(how)) {}

    std::string error;
};

// Makes private build trees, and builds only what the cache lacks. A build is kept in one of three ways:
// whole, where it was made; as its --artifact files; or in one of a few --checkouts, until that is needed
// again. No other job gets a tree or a {prefix} that this one has been given.
class BuildCache {
public:
    // `on_rebuild` is told of each incremental checkout that is about to hold another build.
    BuildCache(const settings::JobOptions& job, Progress& progress,
               std::function<void(const fs::path&)> on_rebuild);

    // The build with its side's packages, which are installed if need be. Throws Failure.
    Build supplied(Build build);

    // Gives a checkout what --packages and --setup have for it. Throws Failure.
    void furnish(const Build& build, const BuildTree& tree, const fs::path& sources);

    BuildTree make(const Build& build, const Sources& sources);
    void note_use(const BuildTree& tree);

    // A checkout whose tree has been used is then never built in again.
    void keep_every_tree() { keeps_every_tree_ = true; }

    // The commits that the cache holds such a build of.
    std::vector<std::string> cached_commits(const Build& build);

    [[nodiscard]] IsolatedBuilds& isolated() { return isolated_; }

    // A private folder that lasts as long as the job.
    fs::path scratch_folder() { return workspace_.new_folder(); }

    // While it is held, no other job builds or measures.
    [[nodiscard]] Descriptor lock_to_measure() const;

    // Brings the cache within its limit, at the cost of this job's builds if need be. No tree is used after.
    void tidy();

    [[nodiscard]] const store::Cache& entries() const { return cache_; }
    [[nodiscard]] std::size_t builds() const { return builds_ + environments_.made(); }
    [[nodiscard]] const Notes& notes() const { return notes_; }

private:
    struct Member {
        IncrementalCheckout checkout;
        std::size_t last_use = 0;  // of its tree by this job, if any
        bool is_busy = false;
    };

    // The incremental checkouts for this build's command, and the one that it should be made in.
    std::pair<std::deque<Member>&, Member&> pool_for(const Build& build);
    [[nodiscard]] Descriptor lock_to_build() const;
    BuildTree copy_of(const Build& build, const Sources& sources);
    BuildTree built(const Build& build, const Sources& sources);
    // `flaw` gets what was wrong with a cached build of that key.
    store::CacheEntry claim(const Build& build, const std::string& key, std::string& flaw);
    void enter_kept_builds(const std::string& recipe);
    // Gives the recipe, after saying why no cached build would do.
    Recipe explain_miss(const Build& build, const Sources& sources, const std::string& flaw);
    BuildTree built_whole(const Build& build, const Sources& sources, store::CacheEntry& entry,
                          store::CacheRecord& record);
    BuildTree built_as_artifacts(const Build& build, const Sources& sources, store::CacheEntry& entry,
                                 store::CacheRecord& record);
    BuildTree built_in_a_checkout(const Build& build, const Sources& sources, store::CacheRecord& record);
    void build_at(const Build& build, const BuildTree& tree, const fs::path& sources,
                  store::CacheRecord& record);
    BuildTree build_incrementally(const Build& build, const fs::path& sources, IncrementalCheckout& checkout,
                                  const fs::path& prefix, store::CacheRecord& record);

    const settings::JobOptions* job_;
    Progress* progress_;
    std::function<void(const fs::path&)> on_rebuild_;
    fs::path root_;
    Workspace workspace_;
    fs::path keys_ = workspace_.new_folder();  // with a folder to lock for each
    store::Cache cache_;
    process::MachineLock machine_lock_;
    std::map<std::string, std::deque<Member>> pools_;  // by the build's text
    std::vector<fs::path> earlier_;                    // the project's entries, from before this job
    std::size_t uses_ = 0;
    bool keeps_every_tree_ = false;
    std::map<std::string, store::CacheEntry> held_;  // by key
    IsolatedBuilds isolated_{root_};
    Environments environments_{cache_, workspace_, *progress_, root_};
    Setups setups_{cache_, isolated_, workspace_, *job_->executor, *progress_};
    std::set<std::string> recipes_;  // whose cached builds the ledger has
    bool clean_builds_help_ = true;
    std::size_t builds_ = 0;
    Notes notes_;
};

}  // namespace regress::build
