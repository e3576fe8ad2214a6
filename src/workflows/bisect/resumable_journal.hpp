#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "plan/sides.hpp"
#include "store/cache.hpp"
#include "store/journal.hpp"
#include "util/progress.hpp"

namespace regress::bisect {

// A job's journal in the cache: the one that the same job left unfinished, or else a new one.
class ResumableJournal {
public:
    struct Job {
        std::string key;          // equal for jobs whose measurements mean the same
        std::string earlier_key;  // under which an earlier release would have left it
        store::CacheRecord record;
        std::set<fs::path> inputs;  // files that the runs seem to read
        bool fresh = false;
    };

    ResumableJournal(const store::Cache& cache, Job job, Progress& progress);

    [[nodiscard]] store::Journal& journal() { return journal_; }

    // For other files of the job, which last as long as its journal.
    [[nodiscard]] const fs::path& folder() const { return entry_.folder(); }

    void add_pair(const store::Journal::PairKey& key, const store::LoggedPair& pair);

    // The same command will start anew, rather than go on.
    void finish();

private:
    static store::Journal open(store::CacheEntry& entry, const Job& job, Progress& progress);

    Job job_;
    store::CacheEntry entry_;
    store::Journal journal_;
    std::optional<Params> inputs_before_;  // until this job's first pair
};

// What makes two bisects the same job: all that decides what a run of a point gives. The budget, the
// threshold and the way through the points may differ, since a pair means the same under any of them.
ResumableJournal::Job journal_key(const settings::BisectOptions& request, const settings::BenchmarkSpec& spec,
                                  const plan::Plan& plan, const std::vector<plan::Side>& ends,
                                  process::Executor& executor);

}  // namespace regress::bisect
