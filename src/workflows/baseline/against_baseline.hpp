#pragma once

#include <cstdint>
#include <vector>

#include "results/report.hpp"
#include "settings/settings.hpp"
#include "store/baselines.hpp"
#include "util/progress.hpp"

namespace regress {

// Whether the definitions ask for all that was recorded. If not, what is left out does not count as removed.
enum class Coverage : std::uint8_t { whole, part };

// The recording for the named platform, or else for this machine and the devices asked for, or else the
// newest.
const Snapshot& snapshot_for(const Baseline& baseline, const std::string& platform,
                             const std::vector<std::string>& devices, Executor& executor = plain_executor());

struct BaselineRequest {
    const Baseline* baseline;
    const Snapshot* snapshot;
    Definitions then;  // one for each of the snapshot's benchmarks
    Definitions now;
    Coverage coverage = Coverage::whole;
    bool stored_only = false;
};

// The baseline as A, against today's code as B. Its code is run again where it can be; elsewhere its stored
// samples stand in.
Report compare_with_baseline(const BaselineRequest& request, Progress& progress);

}  // namespace regress
