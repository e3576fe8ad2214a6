// Lays the command line over regress.toml, or over a baseline's recorded options, and gives the job's specs.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "settings/config.hpp"
#include "settings/specs.hpp"

namespace regress::settings {

class OptionResolver {
public:
    // Null stands for this machine, one thing at a time.
    using MakeExecutor = std::function<std::unique_ptr<process::Executor>(const OptionSet&)>;

    // Finds and reads the config. Of its options, only those that `typed` knows are taken.
    OptionResolver(CommandLine typed, const MakeExecutor& make_executor);

    [[nodiscard]] const CommandLine& typed() const { return typed_; }

    [[nodiscard]] const std::optional<Config>& config() const { return config_; }

    // Where the config's commands start.
    [[nodiscard]] const fs::path& folder() const { return folder_; }

    // What holds for the whole job: as options, and typed.
    [[nodiscard]] const OptionSet& options() const { return options_; }
    [[nodiscard]] JobOptions job_options() const;
    [[nodiscard]] RowSpec row_spec() const;

    // It lasts as long as the resolver does.
    [[nodiscard]] process::Executor& executor() const {
        return executor_ ? *executor_ : process::plain_executor();
    }

    // Whether the benchmarks are the config's, and not one that was typed.
    [[nodiscard]] bool follows_config() const;
    [[nodiscard]] bool names_a_subject() const;

    // Whether --benchmark leaves this one in. The other refuses a --benchmark that is none of `known`.
    [[nodiscard]] bool is_chosen(const std::string& name) const;
    void reject_unknown_benchmarks(const std::vector<std::string>& known) const;

    // The config's chosen benchmarks, or else the one that was typed.
    [[nodiscard]] JobSpec job() const;

    // The same command line with another config, in its own folder.
    [[nodiscard]] OptionResolver under(Config other, fs::path folder) const;
    // What `job` would hold, by label. One whose options will not do has no spec.
    [[nodiscard]] std::vector<std::pair<std::string, std::optional<BenchmarkSpec>>> benchmarks_if_usable()
        const;

    // The same from other options, such as a baseline's.
    [[nodiscard]] BenchmarkSpec spec_from(OptionSet options, const fs::path& folder,
                                          const std::string& label) const;
    [[nodiscard]] JobSpec job_of(std::vector<BenchmarkSpec> benchmarks) const;

    // As if it had been typed, but not for the command that repeats the job.
    void assume(const Option& option, const std::string& value);

private:
    OptionResolver(CommandLine typed, Config config, fs::path folder);

    [[nodiscard]] bool is_gate() const { return typed_.command == "ci"; }
    void lay(OptionSet table, OptionSet& lower) const;
    [[nodiscard]] OptionSet layered(const ConfigTable* benchmark) const;
    // One, or with more than two sides, one for each but the first.
    [[nodiscard]] std::vector<BenchmarkSpec> specs_from(const OptionSet& options, const fs::path& folder,
                                                        const std::string& label) const;
    [[nodiscard]] std::vector<BenchmarkSpec> from_flags() const;
    void add_row_rules(RowSpec& rows, double usual_threshold) const;
    void drop_unused_params(std::vector<BenchmarkSpec>& benchmarks) const;

    CommandLine typed_;
    std::optional<Config> config_;
    fs::path folder_;
    OptionSet options_;
    std::unique_ptr<process::Executor> executor_;
    std::uint64_t drawn_seed_ = 0;
};

}  // namespace regress::settings
