#include <fcntl.h>
#include <fmt/core.h>

#include <cstring>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "results/units.hpp"
#include "settings/config.hpp"
#include "settings/schema.hpp"
#include "settings/starter.hpp"
#include "util/descriptor.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/ci/base.hpp"
#include "workflows/ci/gate.hpp"

namespace regress::cli {
namespace {

// The name is claimed first, so that a file which has just appeared is not replaced either.
void write_new_config(const std::string& text) {
    constexpr mode_t for_all = 0666;
    if (!Descriptor(open(settings::config_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, for_all))
             .is_open()) {
        throw UsageError(errno == EEXIST ? fmt::format("{} exists, and was left as it is; regress init "
                                                       "--print shows what a new one would hold",
                                                       settings::config_name)
                                         : fmt::format("{}: cannot write it ({}); try regress init --print",
                                                       settings::config_name, std::strerror(errno)));
    }
    try {
        write_file(settings::config_name, text);
    } catch (...) {
        fs::remove(settings::config_name);
        throw;
    }
}

// Builds and runs what the new config names. Gives the budget that it needs, in minutes.
std::size_t try_config(std::vector<std::string>& advice) {
    settings::CommandLine gate{.command = "ci"};
    for (const settings::Option& each : ci_command().options()) gate.known.emplace(each.name);
    try {
        const settings::OptionResolver resolver = resolve(gate);
        Output output(resolver);
        const ci::Trial trial = ci::try_benchmarks(resolver.job(), output.progress());
        for (const std::string& error : trial.errors) {
            advice.emplace_back("It does not work yet, so mend its command:");
            append(advice, split(error, '\n'));
        }
        if (trial.rows > 0)
            advice.push_back(fmt::format("A trial run gave {} in {}.", count_of(trial.rows, "result"),
                                         format_value(trial.seconds, "s")));
        return trial.errors.empty() ? trial.minutes_for_a_gate : 0;
    } catch (const UsageError& error) {
        advice.push_back(fmt::format("It could not be tried: {}.", error.what()));
        return 0;
    }
}

int execute_init(const settings::CommandLine& arguments) {
    if (arguments.has(option::schema)) {
        print_result(settings::config_schema());
        return exit_code::fine;
    }
    const auto repository = git::Repository::around(fs::current_path());
    const std::string against = repository ? ci::usual_target(*repository) : "";
    settings::Starter starter = settings::starter_for(fs::current_path(), against);
    if (arguments.has(option::print)) {
        print_result(starter.text);
        return exit_code::fine;
    }
    write_new_config(starter.text);
    // Advice so far means that the command is only a placeholder.
    const std::size_t minutes =
        arguments.has(option::no_try) || !starter.advice.empty() ? 0 : try_config(starter.advice);
    if (minutes > settings::starter_minutes && read_file(settings::config_name) == starter.text) {
        write_file(settings::config_name, settings::starter_for(fs::current_path(), against, minutes).text);
        starter.advice.push_back(fmt::format(
            "At that pace a gate may need {} minutes, which max_time allows. A filter would make it quicker.",
            minutes));
    }
    if (!repository)
        starter.advice.emplace_back(
            "This is no git repository, which regress ci needs unless it is given a baseline.");
    print_result(
        fmt::format("Wrote {}{}.\n{}Try it with regress run --runs 3, then commit it and run regress ci.\n",
                    settings::config_name,
                    starter.found.empty() ? "" : " for a " + join(starter.found, " and ") + " project",
                    report::TextStyle().lines(starter.advice)));
    return exit_code::fine;
}

}  // namespace

CliCommand init_command() {
    return {.name = "init",
            .summary = "Write a regress.toml for a CMake, Cargo, Go or pytest project",
            .groups = {{"Instead", {option::no_try, option::print, option::schema}}},
            .examples =
                "Its commands are tried once, in a private copy, and the budget is set to fit.\nA file that "
                "exists is never replaced.",
            .execute = execute_init};
}

}  // namespace regress::cli
