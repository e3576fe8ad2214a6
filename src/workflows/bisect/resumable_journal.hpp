#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "store/cache.hpp"
#include "store/journal.hpp"
#include "util/progress.hpp"

namespace regress {

// A job's journal in the cache: the one that the same job left unfinished, or else a new one.
class ResumableJournal {
public:
    struct Job {
        std::string key;  // equal for jobs whose measurements mean the same
        CacheRecord record;
        std::set<fs::path> inputs;  // files that the runs seem to read
        bool fresh = false;
    };

    ResumableJournal(const Cache& cache, Job job, Progress& progress);

    [[nodiscard]] Journal& journal() { return journal_; }

    void add_pair(const Journal::PairKey& key, const LoggedPair& pair);

    // The same command will start anew, rather than go on.
    void finish();

private:
    static Journal open(CacheEntry& entry, const Job& job, Progress& progress);

    Job job_;
    CacheEntry entry_;
    Journal journal_;
    std::optional<Params> inputs_before_;  // until this job's first pair
};

}  // namespace regress
