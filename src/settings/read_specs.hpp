// From options to typed specs. Each function throws OptionError for a value that will not do.
#pragma once

#include "settings/specs.hpp"

namespace regress::settings {

JobOptions read_job_options(const OptionSet& options);
RowSpec read_row_spec(const OptionSet& options);
BisectOptions read_bisect_options(const OptionSet& options);

// For one side or two. Its commands start in `folder`.
BenchmarkSpec read_benchmark_spec(const OptionSet& options, std::size_t sides, const fs::path& folder);

// From --cache-limit, else from $REGRESS_CACHE_LIMIT.
std::uint64_t read_cache_limit(const OptionSet& options);

bool is_on_slurm(const OptionSet& options);

// Whether --via names a place for each side or value, and not one for the whole job.
bool compares_venues(const OptionSet& options);

// Refuses an option with more values than there are sides.
void require_at_most(std::size_t sides, const std::vector<std::string>& values, const Place& place);

}  // namespace regress::settings
