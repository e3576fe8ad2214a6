#pragma once

#include "settings/config.hpp"
#include "workflows/ci/base.hpp"

namespace regress::ci {

// The config as the base commit has it. Absent if it has none that can be read.
std::optional<settings::Config> config_at(const git::Repository& repository, const Base& base,
                                          const fs::path& file);

// What the branch did to the config's list of benchmarks.
struct ConfigDiff {
    std::vector<std::string> added;
    std::vector<std::string> removed;
    std::vector<std::string> redefined;
    Params old_builds;  // by benchmark, where the base is built by another command
};

ConfigDiff diff_between(const settings::Config& then, const settings::Config& now);

}  // namespace regress::ci
