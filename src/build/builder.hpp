#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "build/build_cache.hpp"

namespace regress::build {

// Gives each side of a job its build tree. Each is made once, and several at a time where the executor can.
class Builder {
public:
    Builder(const settings::JobOptions& job, Progress& progress) : job_(&job), progress_(&progress) {}

    // Throws Failure if the side cannot be checked out or built.
    BuildTree tree_for(const Build& build);

    // `tree_for` then has each, or its failure, at hand.
    void make_all(const std::vector<Build>& builds);

    // From now on, no tree that has been handed out is built over: there are more --checkouts instead.
    void keep_every_tree() { keeps_every_tree_ = true; }

    // Whether it has such a tree ready.
    [[nodiscard]] bool holds(const Build& build) const;

    // Where the cache keeps what it made. Empty unless this job has it at hand.
    [[nodiscard]] std::string kept_folder(const Build& build) const;

    // An incremental checkout that one build took could be needed by another.
    [[nodiscard]] std::size_t builds_at_once(const settings::BuildSpec& build) const {
        return build.checkouts > 0 ? 1 : job_->executor->builds_at_once();
    }

    // The first opens the cache, if nothing has yet. A job that runs in the user's own folder never does.
    BuildCache& cache();
    [[nodiscard]] BuildCache* cache_if_open() { return cache_ ? &*cache_ : nullptr; }

private:
    BuildTree make_tree(const Build& build);
    BuildTree make_supplied(const Build& build);

    const settings::JobOptions* job_;
    Progress* progress_;
    std::optional<BuildCache> cache_;
    std::map<std::string, BuildTree> trees_;
    Params failures_;
    Params transient_failures_;  // which only this job remembers
    std::size_t serial_ = 0;
    bool keeps_every_tree_ = false;
};

}  // namespace regress::build
