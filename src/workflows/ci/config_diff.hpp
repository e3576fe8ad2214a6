#pragma once

#include "settings/config.hpp"
#include "workflows/ci/base.hpp"

namespace regress {

// The config as the base commit has it. Absent if it has none that can be read.
std::optional<Config> config_at(const Repository& repository, const Base& base, const fs::path& file);

// What the branch did to the config's list of benchmarks.
struct ConfigDiff {
    std::vector<std::string> added;
    std::vector<std::string> removed;
    std::vector<std::string> redefined;
    Params old_builds;  // by benchmark, where the base is built by another command
};

ConfigDiff diff_between(const Config& then, const Config& now);

}  // namespace regress
