#include <fcntl.h>
#include <fmt/core.h>

#include <cstring>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "process/descriptor.hpp"
#include "settings/config.hpp"
#include "settings/schema.hpp"
#include "settings/starter.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/strings.hpp"
#include "workflows/ci/base.hpp"

namespace regress::cli {
namespace {

// The name is claimed first, so that a file which has just appeared is not replaced either.
void write_new_config(const std::string& text) {
    constexpr mode_t for_all = 0666;
    if (!process::Descriptor(open(settings::config_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, for_all))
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

int execute_init(const settings::CommandLine& arguments) {
    if (arguments.has(option::schema)) {
        print_result(settings::config_schema());
        return exit_code::fine;
    }
    const auto repository = git::Repository::around(fs::current_path());
    settings::Starter starter =
        settings::starter_for(fs::current_path(), repository ? ci::usual_target(*repository) : "");
    if (arguments.has(option::print)) {
        print_result(starter.text);
        return exit_code::fine;
    }
    write_new_config(starter.text);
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
            .groups = {{"Instead", {option::print, option::schema}}},
            .examples = "A file that exists is never replaced.",
            .execute = execute_init};
}

}  // namespace regress::cli
