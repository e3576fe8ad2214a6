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
#include "build/lasting_checkout.hpp"
#include "build/sources.hpp"
#include "build/workspace.hpp"
#include "process/turns.hpp"
#include "store/cache.hpp"
#include "util/progress.hpp"

namespace regress {

// Gives each side a site, and builds only what the cache lacks. A build is kept in one of three ways: whole,
// where it was made; as its --artifact files; or in one of a few --checkouts, until that is needed again.
class Builder {
public:
    Builder(const Settings& settings, Progress& progress);

    // Throws Failure if the side cannot be checked out or built.
    Site site_for(const Build& build);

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
    [[nodiscard]] Descriptor turn_to_measure() const;

    // Brings the cache within its limit, at the cost of this job's builds if need be. No site is used after.
    void tidy();

    [[nodiscard]] std::size_t builds() const { return builds_; }
    [[nodiscard]] const std::set<std::string>& warnings() const { return warnings_; }

private:
    struct Storage {
        Storage(const std::filesystem::path& folder, Progress& progress)
            : workspace(folder), cache(folder), turns(folder / "turns", progress) {}

        Workspace workspace;
        Cache cache;
        Turns turns;
    };

    struct Slot {
        LastingCheckout checkout;
        std::size_t last_use = 0;
        bool is_busy = false;
    };

    Storage& storage();
    Site make_site(const Build& build);
    Site make_site_despite_losses(const Build& build);
    [[nodiscard]] Descriptor turn_to_build();
    Slot& idle_slot_for(const Build& build);
    void add_slot(const Build& build);
    Site built_site(const Build& build, const Sources& sources);
    [[noreturn]] void fail_with(const Build& build, const std::string& error);
    Site fresh_site(const Build& build, const Sources& sources);
    CacheEntry claim(const Build& build, const std::string& key);
    Site built_whole(const Build& build, const Sources& sources, CacheEntry& entry, CacheRecord& record);
    Site built_as_artifacts(const Build& build, const Sources& sources, CacheEntry& entry,
                            CacheRecord& record);
    Site built_in_a_slot(const Build& build, const Sources& sources, CacheRecord& record);
    std::deque<Slot>& slots_for(const Build& build);
    void build_at(const Build& build, const Site& site, CacheRecord& record);
    Site build_incrementally(const Build& build, const std::filesystem::path& sources,
                             LastingCheckout& checkout, const std::filesystem::path& prefix,
                             CacheRecord& record);
    void note_use(const Site& site);

    const Settings* settings_;
    Progress* progress_;
    std::filesystem::path root_;
    std::optional<Storage> storage_;
    std::map<std::string, Site> sites_;
    std::map<std::string, std::string> failures_;
    std::map<std::string, std::string> mishaps_;  // that `make_all` met, until they are asked for
    std::vector<CacheEntry> held_;
    std::map<std::string, std::deque<Slot>> slots_;  // by the build's text
    std::size_t clock_ = 0;
    bool clean_builds_help_ = true;
    std::size_t builds_ = 0;
    std::set<std::string> warnings_;
};

}  // namespace regress
