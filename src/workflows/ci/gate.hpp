// `regress ci`: a comparison whose verdict decides whether a change may go in.
#pragma once

#include <optional>
#include <vector>

#include "results/report.hpp"
#include "settings/config.hpp"
#include "settings/settings.hpp"
#include "util/progress.hpp"
#include "workflows/ci/base.hpp"

namespace regress {

// The config as the base commit has it. Absent if it has none that can be read.
std::optional<Config> config_at(const Repository& repository, const Base& base,
                                const std::filesystem::path& file);

// What the branch did to the config's list of benchmarks.
struct ConfigDiff {
    std::vector<std::string> added;
    std::vector<std::string> removed;
    std::vector<std::string> redefined;
    Params old_builds;  // by benchmark, where the base is built by another command
};

ConfigDiff diff_between(const Config& then, const Config& now);

// The base as A, against the working tree as B. Both run today's definitions, each built in its own way.
Report compare_with_base(const Base& base, Definitions definitions, const ConfigDiff& diff, bool will_bisect,
                         Progress& progress);

// Makes it a gate's report, with the waivers applied.
void close_gate(Report& report, const std::vector<Waiver>& waivers, bool is_strict);

// Searches the commits after `good` for the causes of the rows that regressed, with what is left of the
// budget.
BisectReport explain_gate(Report report, const Definitions& definitions, const Base& base,
                          Progress& progress);

}  // namespace regress
