// The command line laid over regress.toml.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "cli/arguments.hpp"
#include "settings/config.hpp"
#include "settings/settings.hpp"
#include "store/baselines.hpp"

namespace regress {

class OptionResolver {
public:
    // Finds and reads the config. Of its options, only those that the command has are taken, or `only` those.
    explicit OptionResolver(const Arguments& typed, const std::set<std::string>& only = {});

    [[nodiscard]] const Arguments& typed() const { return typed_; }
    [[nodiscard]] const std::optional<Config>& config() const { return config_; }

    // What holds for the whole job, and the same as settings with nothing to measure.
    [[nodiscard]] const Arguments& job() const { return job_; }
    [[nodiscard]] Settings settings() const;

    // It lasts as long as the options do.
    [[nodiscard]] Executor& executor() const { return executor_ ? *executor_ : plain_executor(); }

    // Whether the benchmarks are the config's list, rather than a command or variant that was typed.
    [[nodiscard]] bool follows_config() const;

    [[nodiscard]] Definitions definitions() const;

    // A recording's benchmarks: as they were, and as the flags change them.
    [[nodiscard]] Definitions recorded(const Snapshot& snapshot) const;
    [[nodiscard]] Definitions recorded_with_flags(const Snapshot& snapshot) const;

    // As if it had been typed, but not for the command that repeats the job.
    void assume(const std::string& option, const std::string& value);

private:
    void lay(const ConfigTable& table, Arguments& onto) const;
    [[nodiscard]] Arguments layered(const ConfigTable* benchmark) const;
    [[nodiscard]] Settings finished(Arguments arguments, const std::filesystem::path& folder,
                                    const std::string& label) const;
    [[nodiscard]] Settings from_flags() const;
    [[nodiscard]] Settings from_recipe(const RecordedBenchmark& benchmark, const OptionValues& flags) const;
    [[nodiscard]] bool is_chosen(const std::string& name) const;

    Arguments typed_;
    std::set<std::string> taken_;
    std::optional<Config> config_;
    std::filesystem::path folder_;  // where the config's commands start
    Arguments job_;
    std::unique_ptr<Executor> executor_;
    std::uint64_t drawn_seed_;
};

}  // namespace regress
