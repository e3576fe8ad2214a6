// The environments of --packages. Each is an entry of the cache, named by what is in it.
#pragma once

#include "build/workspace.hpp"
#include "plan/sides.hpp"
#include "results/note.hpp"
#include "store/cache.hpp"

namespace regress::build {

struct PackageEnvironment {
    // For a command that starts in that folder.
    void activate(const fs::path& start, Environment& environment) const;

    // Where such a command finds the packages.
    [[nodiscard]] fs::path seen_from(const fs::path& start) const;

    // Puts there what has to lie beside the scripts.
    void furnish(const fs::path& start) const;

    // Throws TransientFailure if a build that started there has replaced or altered the packages.
    void require_kept(const fs::path& start, const std::string& subject) const;

    fs::path folder;
    packages::PackageSet installed;
    Environment variables;
    std::string digest;
    double seconds = 0;  // that it took to make
    bool is_the_users = false;
};

class Environments {
public:
    // All three outlive it.
    Environments(const store::Cache& cache, Workspace& workspace, Progress& progress, fs::path project)
        : cache_(&cache), workspace_(&workspace), progress_(&progress), project_(std::move(project)) {}

    // The side has packages. These throw Failure and packages::IndexDown.
    std::shared_ptr<const PackageEnvironment> of(const plan::Side& side, Notes& notes);
    git::Edits lock_files_of(const plan::Side& side);

    // Lets go of the entries. None is used after.
    void release() { held_.clear(); }

    [[nodiscard]] std::size_t made() const { return made_; }

private:
    packages::PackageSet packages_of(const plan::Side& side);
    packages::Package packed(const plan::Upstream& upstream, const packages::PackageSet& context,
                             const std::string& title);

    // The entry for this key, which `fill` fills unless the cache has it.
    const store::CacheEntry& entry_for(const std::string& key, const std::string& title,
                                       const std::function<void(const fs::path&)>& fill);

    const store::Cache* cache_;
    Workspace* workspace_;
    Progress* progress_;
    fs::path project_;
    std::map<std::string, store::CacheEntry> held_;
    std::map<std::string, std::shared_ptr<const PackageEnvironment>> ready_;  // by their digests
    std::size_t made_ = 0;
};

}  // namespace regress::build
