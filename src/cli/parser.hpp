#pragma once

#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"

namespace regress {

struct Request {
    const CliCommand* command = nullptr;  // null if the user only asked for help or the version
    Arguments arguments;
    std::string answer;  // that help, or that version
};

// `words` leaves out the program. Throws UsageError.
Request parse_command_line(const std::vector<std::string>& words, const std::vector<CliCommand>& commands);

}  // namespace regress
