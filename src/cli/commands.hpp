#pragma once

#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/options.hpp"

namespace regress {

struct CliCommand {
    std::string name;
    std::string summary;
    std::string operand;  // the name of its bare arguments, if it takes any
    Repeats operand_repeats = Repeats::no;
    std::vector<std::string> actions;  // what the first of them may be
    std::vector<OptionGroup> groups;
    std::string examples;
    int (*execute)(const Arguments&);  // returns the exit code
    bool takes_paths = false;          // after --

    [[nodiscard]] std::vector<Option> options() const;
};

std::vector<CliCommand> cli_commands();

// One file each.
CliCommand baseline_command();
CliCommand bisect_command();
CliCommand cache_command();
CliCommand ci_command();
CliCommand compare_command();
CliCommand completions_command();
CliCommand env_command();
CliCommand history_command();
CliCommand init_command();
CliCommand list_command();
CliCommand manual_command();
CliCommand record_command();
CliCommand report_command();
CliCommand run_command();

// Not for users: see measure/worker_protocol.hpp.
int run_as_worker(const std::vector<std::string>& arguments);

}  // namespace regress
