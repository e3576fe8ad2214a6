// --setup runs in a folder that holds nothing but its inputs, so what it leaves cannot depend on the commit.
#pragma once

#include "build/isolated_builds.hpp"
#include "build/workspace.hpp"

namespace regress::build {

class Setups {
public:
    // All of these outlive it.
    Setups(const store::Cache& cache, IsolatedBuilds& isolated, Workspace& workspace,
           process::Executor& executor, Progress& progress)
        : cache_(&cache),
          isolated_(&isolated),
          workspace_(&workspace),
          executor_(&executor),
          progress_(&progress) {}

    // Of the setup that the sources at `top` need. Empty if there is none.
    static std::string key_for(const Build& build, const fs::path& top);

    // Gives the tree what the setup leaves, after running it if need be. `sources` holds the same commit
    // and no products. Throws Failure.
    void furnish(const Build& build, const BuildTree& tree, const fs::path& sources, Notes& notes);

    // Throws UsageError if the build has written into a file that other checkouts have too.
    void require_kept(const Build& build, const BuildTree& tree) const;

    void release() { held_.clear(); }

private:
    const store::CacheEntry& entry_for(const Build& build, const fs::path& top, Notes& notes);
    void run(const Build& build, const fs::path& top, store::CacheEntry& entry, Notes& notes);

    const store::Cache* cache_;
    IsolatedBuilds* isolated_;
    Workspace* workspace_;
    process::Executor* executor_;
    Progress* progress_;
    std::map<std::string, store::CacheEntry> held_;
    Params failures_;                     // which only this job remembers, since the network may be to blame
    std::map<fs::path, fs::path> homes_;  // of what each tree was given
};

}  // namespace regress::build
