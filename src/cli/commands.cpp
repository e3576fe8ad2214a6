#include "cli/commands.hpp"

namespace regress {

std::vector<Option> CliCommand::options() const {
    std::vector<Option> all;
    for (const OptionGroup& group : groups) all.insert(all.end(), group.options.begin(), group.options.end());
    return all;
}

std::vector<CliCommand> cli_commands() {
    return {compare_command(),  bisect_command(),  ci_command(),     init_command(),       run_command(),
            record_command(),   history_command(), report_command(), list_command(),       env_command(),
            baseline_command(), cache_command(),   manual_command(), completions_command()};
}

}  // namespace regress
