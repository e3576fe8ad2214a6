#pragma once

#include <string>
#include <vector>

#include "settings/option_resolver.hpp"

namespace regress::cli {

struct OptionGroup {
    std::string title;
    std::vector<settings::Option> options;

    bool operator==(const OptionGroup&) const = default;
};

struct CliCommand {
    std::string name;
    std::string summary;
    std::string operand;  // the name of its bare arguments, if it takes any
    bool operand_repeats = false;
    std::vector<std::string> actions;  // what the first of them may be
    std::vector<OptionGroup> groups;
    std::string examples;
    int (*execute)(const settings::CommandLine&);  // returns the exit code
    bool takes_paths = false;                      // after --

    [[nodiscard]] std::vector<settings::Option> options() const;
};

std::vector<CliCommand> cli_commands();

// One file each, except that explain shares that of compare.
CliCommand baseline_command();
CliCommand bisect_command();
CliCommand cache_command();
CliCommand ci_command();
CliCommand compare_command();
CliCommand completions_command();
CliCommand env_command();
CliCommand explain_command();
CliCommand history_command();
CliCommand init_command();
CliCommand list_command();
CliCommand manual_command();
CliCommand record_command();
CliCommand report_command();
CliCommand run_command();

// The command line laid over the config, with the executor that they name.
settings::OptionResolver resolve(settings::CommandLine typed);

std::string help_in_one_line(const settings::Option& option);

// The groups of options that several commands share. Each takes the command's own options for that group.
namespace groups {

OptionGroup benchmarks(std::vector<settings::Option> own = {});
OptionGroup builds();
OptionGroup metrics();
OptionGroup runs();
OptionGroup servers();
OptionGroup verdict(std::vector<settings::Option> own);
OptionGroup why();
OptionGroup config();
OptionGroup executor();
OptionGroup other_place();
OptionGroup output();
OptionGroup history();

// The same without --seed, for a command that measures nothing.
OptionGroup formats();

// All the groups of a command that measures one side alone.
std::vector<OptionGroup> for_one_side();

}  // namespace groups
}  // namespace regress::cli
