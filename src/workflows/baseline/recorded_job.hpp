// The specs of a baseline's benchmarks: as they were recorded, and as the flags now change them.
#pragma once

#include "settings/option_resolver.hpp"
#include "store/baselines.hpp"

namespace regress {

// One for each of the snapshot's benchmarks.
std::vector<BenchmarkSpec> recorded_specs(const Snapshot& snapshot, const OptionResolver& resolver);

JobSpec recorded_job_with_flags(const Snapshot& snapshot, const OptionResolver& resolver);

}  // namespace regress
