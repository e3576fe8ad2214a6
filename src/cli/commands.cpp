#include "cli/commands.hpp"

namespace regress {

std::vector<CliCommand> cli_commands() {
    return {compare_command(), bisect_command(), run_command(),
            record_command(),  list_command(),   cache_command()};
}

}  // namespace regress
