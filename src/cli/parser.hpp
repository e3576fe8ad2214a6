#pragma once

#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "settings/option_set.hpp"

namespace regress::cli {

struct Request {
    const CliCommand* command = nullptr;  // null if the user only asked for help or the version
    settings::CommandLine arguments;
    std::string answer;  // that help, or that version
};

// `words` leaves out the program. Throws UsageError.
Request parse_command_line(const std::vector<std::string>& words, const std::vector<CliCommand>& commands);

}  // namespace regress::cli
