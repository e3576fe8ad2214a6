#include "packages/manager.hpp"

#include <fmt/core.h>

#include "git/git.hpp"
#include "process/launch.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::packages {

std::string ask(const std::vector<std::string>& words, const fs::path& folder, const std::string& task,
                const Environment& variables) {
    process::Command command{words, folder, git::without_git_location(inherited_environment())};
    command.environment["NO_COLOR"] = "1";
    command.environment["PYTHONDONTWRITEBYTECODE"] = "1";
    for (const auto& [name, value] : variables) {
        command.environment[name] = value;
        if (value.empty()) command.environment.erase(name);
    }
    const std::string program = fs::path(words.front()).filename();
    if (process::find_program(command).empty())
        throw UsageError("{} is needed to {}, and is not on PATH; install it", words.front(), task);
    std::string output;
    const process::Outcome outcome =
        process::launch(command, {.own_watchdog = true, .on_output = process::collect_into(output)});
    if (outcome.problem.empty()) return output;
    if (git::tells_of_full_disk(output)) throw DiskFull(folder);
    require_answers(output, program);
    // What comes before the first error names packages that are not at fault.
    static const Regex first_error(R"(^ERROR|"solver_problems")");
    const Regex::Groups found = first_error.find(output);
    throw Refusal(process::with_output(fmt::format("{} could not {}", program, task), outcome),
                  output.substr(found.empty() ? 0 : start_of(found[0], output)));
}

void require_answers(const std::string& output, const std::string& program) {
    static const Regex silence(
        R"((?i)^.*(?:Retrying \(Retry\(total=0|Max retries exceeded|too many 5\d\d error|error sending request|)"
        R"(HTTP status server error|Download error \(\d+\)|Transfer finalized, status: 5|CondaHTTPError|)"
        R"(Subdir .* not loaded|npm (?:error|ERR!) code E(?:CONN\w+|NOTFOUND|AI_AGAIN|TIMEDOUT|NETUNREACH|5\d\d)).*$)");
    if (const Regex::Groups found = silence.find(output); !found.empty())
        throw IndexDown(
            fmt::format("{} could not reach its index, so nothing is blamed; run the same command again when "
                        "it answers\n  | {}",
                        program, trim(found[0])));
}

bool is_on_path(const std::string& program) {
    return !process::find_program({{program}, "/", inherited_environment()}).empty();
}

}  // namespace regress::packages
