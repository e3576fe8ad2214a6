// The other repositories that a search may go on in: those of --pin and --source.
#pragma once

#include "git/repository.hpp"
#include "settings/specs.hpp"
#include "store/cache.hpp"

namespace regress::bisect {

class Upstreams {
public:
    struct Named {
        std::string name;  // for reports
        git::Repository repository;
    };

    // A URL is cloned into the cache, or fetched again. Throws UsageError.
    Upstreams(const settings::BisectOptions& request, const fs::path& folder);

    std::map<std::string, Named> pins;     // by their files, from the project's top
    std::map<std::string, Named> sources;  // by their packages, as the user spells those

private:
    Named open(const std::string& place, const settings::Option& option, const fs::path& project);

    std::vector<store::CacheEntry> clones_;
};

// What one text of a pin's file names that the other does not: a commit's id or a tag.
struct PinnedCommit {
    std::string word;
    std::string id;
};
std::optional<PinnedCommit> commit_only_in(const std::string& text, const std::string& other,
                                           const git::Repository& repository);

// By its tag, or by the id in a nightly's version.
std::optional<Commit> commit_of_release(const std::string& name, const std::string& version,
                                        const git::Repository& repository);

}  // namespace regress::bisect
