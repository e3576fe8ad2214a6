#include "workflows/ci/config_diff.hpp"

#include <algorithm>

#include "settings/recorded_options.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"

namespace regress::ci {

std::optional<settings::Config> config_at(const git::Repository& repository, const Base& base,
                                          const fs::path& file) {
    if (!lies_in(file, repository.root())) return std::nullopt;
    const auto text = repository.file_at(base.commit.id, file.lexically_relative(repository.root()));
    try {
        return text ? std::optional(settings::parse_config(*text, file)) : std::nullopt;
    } catch (const FileError&) {
        return std::nullopt;
    }
}

ConfigDiff diff_between(const settings::Config& then, const settings::Config& now) {
    ConfigDiff diff;
    for (const settings::ConfigTable& benchmark : now.benchmarks) {
        const auto old = std::ranges::find(then.benchmarks, benchmark.name, &settings::ConfigTable::name);
        const auto whole = [](OptionValues own, const settings::Config& config) {
            own.insert(config.top.values.begin(), config.top.values.end());
            return own;
        };
        if (old == then.benchmarks.end()) {
            diff.added.push_back(benchmark.name);
            continue;
        }
        const settings::OptionSet before{whole(old->values, then)};
        const settings::OptionSet after{whole(benchmark.values, now)};
        if (!settings::workload_differences(before.values, after.values).empty())
            diff.redefined.push_back(benchmark.name);
        if (before.all(option::build).size() == 1 && before.all(option::build) != after.all(option::build))
            diff.old_builds[benchmark.name] = before.text(option::build);
    }
    for (const settings::ConfigTable& old : then.benchmarks) {
        if (!contains(now.benchmarks, old.name, &settings::ConfigTable::name))
            diff.removed.push_back(old.name);
    }
    return diff;
}

}  // namespace regress::ci
