// The specs of a baseline's benchmarks: as they were recorded, and as flags now change them.
#pragma once

#include "settings/option_resolver.hpp"
#include "store/baselines.hpp"

namespace regress::baseline {

// Undoes the masks in its recipes and names, as far as the secrets are known, so that they match today's.
void restore_secrets(store::Snapshot& snapshot);

// `today` supplies what an earlier release left out of the recipe. Refuses one whose secret is not known.
settings::BenchmarkSpec recorded_spec(const store::RecordedBenchmark& benchmark,
                                      const settings::OptionSet& flags, const settings::Definition& today,
                                      const settings::OptionResolver& resolver);

settings::JobSpec recorded_job_with_flags(const store::Snapshot& snapshot,
                                          const settings::OptionResolver& resolver);

// Gives today's name to each benchmark that the config has only renamed.
void follow_renames(store::Snapshot& snapshot, const settings::JobSpec& today,
                    const settings::Config& config);

bool have_same_subject(const store::RecordedBenchmark& recorded, const settings::Definition& today);

}  // namespace regress::baseline
