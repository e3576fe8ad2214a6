#include "cli/commands.hpp"

#include "cli/via.hpp"
#include "elsewhere/venues.hpp"
#include "executors/executors.hpp"
#include "settings/read_specs.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::cli {

std::vector<settings::Option> CliCommand::options() const {
    std::vector<settings::Option> all;
    for (const OptionGroup& group : groups) append(all, group.options);
    return all;
}

std::vector<CliCommand> cli_commands() {
    return {compare_command(), explain_command(), bisect_command(),     ci_command(),
            init_command(),    run_command(),     record_command(),     history_command(),
            report_command(),  list_command(),    env_command(),        baseline_command(),
            cache_command(),   manual_command(),  completions_command()};
}

settings::OptionResolver resolve(settings::CommandLine typed) {
    const auto unless_elsewhere = [](const settings::OptionSet& options) {
        return goes_elsewhere(options) || settings::compares_venues(options)
                   ? nullptr
                   : executors::make_executor(options);
    };
    settings::OptionResolver resolver(typed, unless_elsewhere);
    if (!settings::compares_venues(resolver.options())) return resolver;
    return {std::move(typed), [&](const settings::OptionSet&) {
                return elsewhere::venues_executor(cargo_for(resolver), folder_of_via(resolver));
            }};
}

std::string help_in_one_line(const settings::Option& option) {
    return join(split(option.help, '\n'), " ");
}

namespace groups {

using namespace option;

OptionGroup benchmarks(std::vector<settings::Option> own) {
    own.insert(own.end(),
               {run, variant, program, kernels, set, param, name, tag, filter, device, require_devices});
    return {"What to measure", std::move(own)};
}

OptionGroup builds() {
    return {
        "Builds",
        {option::build, setup, setup_input, build_input, artifact, checkouts, build_timeout, cache_limit}};
}

OptionGroup metrics() {
    return {"Metrics", {metric, extract, take, stop_after, option::read, unit, better}};
}

OptionGroup runs() {
    return {"Each run",
            {warmup, prepare, env, run_env, folder, input, accept_exit, fail_on, cpus, timeout,
             no_isolation_check}};
}

OptionGroup servers() {
    return {"Servers", {server, ready, ready_timeout, server_runs}};
}

OptionGroup verdict(std::vector<settings::Option> own) {
    own.insert(own.begin(), {threshold, alpha, layouts, sliced, fast, at_once});
    return {"Verdict and budget", std::move(own)};
}

OptionGroup why() {
    return {"Why it changed", {explain, timing_loop}};
}

OptionGroup config() {
    return {"Config", {option::config, no_config, only_benchmark}};
}

OptionGroup executor() {
    return {"Where", {via, option::executor, jobs, slurm}};
}

OptionGroup other_place() {
    settings::Option once = via.with_help("Ask the place where CMD followed by sh gives a shell");
    once.type = settings::ValueType::text;
    return {"Where", {once}};
}

OptionGroup formats() {
    return {"Output", {format, option::output, option::report, all, verbose}};
}

OptionGroup output() {
    return {"Output", {format, option::output, option::report, all, verbose, seed}};
}

OptionGroup history() {
    return {"History", {option::history, no_history, platform}};
}

std::vector<OptionGroup> for_one_side() {
    const OptionGroup budget{
        "Budget and limit",
        {option::runs, max_runs.with_help("Runs for the whole job (default: no limit)"), max_time, limit}};
    return {benchmarks({rev, submodule}),
            builds(),
            metrics(),
            runs(),
            servers(),
            budget,
            executor(),
            config(),
            output(),
            history()};
}

}  // namespace groups
}  // namespace regress::cli
