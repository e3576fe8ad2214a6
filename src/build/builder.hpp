#pragma once

#include <cstddef>
#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "build/build.hpp"
#include "build/incremental_checkout.hpp"
#include "build/sources.hpp"
#include "build/workspace.hpp"
#include "process/machine_lock.hpp"
#include "store/cache.hpp"
#include "util/progress.hpp"

namespace regress {

// Gives each side a site, and builds only what the cache lacks. A build is kept in one of three ways: whole,
// where it was made; as its --artifact files; or in one of a few --checkouts, until that is needed again.
class Builder {
public:
    Builder(const Settings& settings, Progress& progress);

    // Throws Failure if the side cannot be checked out or built.
    BuildTree site_for(const Build& build);

    // Makes as many of them at once as the executor allows. `site_for` then has each, or its failure, at
    // hand.
    void make_all(const std::vector<Build>& builds);

    [[nodiscard]] Executor& executor() const { return *settings_->executor; }

    // A lasting checkout that one build took could be needed by another.
    [[nodiscard]] std::size_t builds_at_once() const {
        return settings_->checkouts > 0 ? 1 : executor().builds_at_once();
    }

    // Whether it has such a site ready.
    [[nodiscard]] bool holds(const Build& build) const;

    // The commits that the cache holds such a build of.
    std::vector<std::string> cached_commits(const Build& build);

    // A private folder that lasts as long as the job.
    std::filesystem::path scratch_folder() { return storage().workspace.new_folder(); }

    // Opens the cache, if nothing has yet.
    Cache& cache();

    // While it is held, no other job builds or measures. Closed for a job that does not use the cache.
    [[nodiscard]] Descriptor lock_to_measure() const;

    // Brings the cache within its limit, at the cost of this job's builds if need be. No site is used after.
    void tidy();

    [[nodiscard]] std::size_t builds() const { return builds_; }
    [[nodiscard]] const std::set<std::string>& warnings() const { return warnings_; }

private:
    struct Storage {
        Storage(const std::filesystem::path& folder, Progress& progress)
            : workspace(folder), cache(folder), machine_lock(folder / "turns", progress) {}

        Workspace workspace;
        Cache cache;
        MachineLock machine_lock;
    };

    struct CheckoutSlot {
        IncrementalCheckout checkout;
        std::size_t last_use = 0;
        bool is_busy = false;
    };

    Storage& storage();
    BuildTree make_site(const Build& build);
    BuildTree make_site_despite_losses(const Build& build);
    [[nodiscard]] Descriptor lock_to_build();
    CheckoutSlot& idle_slot_for(const Build& build);
    void add_slot(const Build& build);
    BuildTree built_site(const Build& build, const Sources& sources);
    [[noreturn]] void fail_with(const Build& build, const std::string& error);
    BuildTree fresh_site(const Build& build, const Sources& sources);
    CacheEntry claim(const Build& build, const std::string& key);
    BuildTree built_whole(const Build& build, const Sources& sources, CacheEntry& entry, CacheRecord& record);
    BuildTree built_as_artifacts(const Build& build, const Sources& sources, CacheEntry& entry,
                                 CacheRecord& record);
    BuildTree built_in_a_slot(const Build& build, const Sources& sources, CacheRecord& record);
    std::deque<CheckoutSlot>& slots_for(const Build& build);
    void build_at(const Build& build, const BuildTree& site, CacheRecord& record);
    BuildTree build_incrementally(const Build& build, const std::filesystem::path& sources,
                                  IncrementalCheckout& checkout, const std::filesystem::path& prefix,
                                  CacheRecord& record);
    void note_use(const BuildTree& site);

    const Settings* settings_;
    Progress* progress_;
    std::filesystem::path root_;
    std::optional<Storage> storage_;
    std::map<std::string, BuildTree> sites_;
    std::map<std::string, std::string> failures_;
    std::map<std::string, std::string> transient_failures_;  // that `make_all` met, until they are asked for
    std::vector<CacheEntry> held_;
    std::map<std::string, std::deque<CheckoutSlot>> slots_;  // by the build's text
    std::size_t clock_ = 0;
    bool clean_builds_help_ = true;
    std::size_t builds_ = 0;
    std::set<std::string> warnings_;
};

}  // namespace regress
