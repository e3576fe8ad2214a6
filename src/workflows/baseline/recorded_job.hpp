// The specs of a baseline's benchmarks: as they were recorded, and as the flags now change them.
#pragma once

#include "settings/option_resolver.hpp"
#include "store/baselines.hpp"

namespace regress::baseline {

// One for each of the snapshot's benchmarks.
std::vector<settings::BenchmarkSpec> recorded_specs(const store::Snapshot& snapshot,
                                                    const settings::OptionResolver& resolver);

settings::JobSpec recorded_job_with_flags(const store::Snapshot& snapshot,
                                          const settings::OptionResolver& resolver);

}  // namespace regress::baseline
