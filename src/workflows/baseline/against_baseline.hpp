#pragma once

#include <vector>

#include "results/report.hpp"
#include "settings/option_resolver.hpp"
#include "store/baselines.hpp"
#include "util/progress.hpp"

namespace regress::baseline {

// The recording for the named platform, or else for this machine and the devices asked for, or else the
// newest.
const store::Snapshot& snapshot_for(const store::Baseline& baseline, const std::string& platform,
                                    const std::vector<std::string>& devices,
                                    process::Executor& executor = process::plain_executor());

// A report, and the job that it came from.
struct Judged {
    Report report;
    settings::JobSpec job;
    std::string revision;                 // that the baseline was recorded at, if it was
    std::vector<std::string> unrecorded;  // the labels of the benchmarks that it lacks
};

// The baseline that the options name as A, against today's code as B. Its code is run again where it can be.
// Elsewhere its stored samples stand in.
// A gate is stricter: nothing of the baseline may go unjudged, and a benchmark's files count as its workload.
// Where the clone lacks the baseline's commit, those of `base` stand in.
enum class Use : std::uint8_t { comparison, gate };
Judged compare_with_baseline(const settings::OptionResolver& resolver, Use use, Progress& progress,
                             const std::string& base = "");

}  // namespace regress::baseline
