#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/via.hpp"
#include "cli/via_files.hpp"
#include "elsewhere/far_job.hpp"
#include "report/writers.hpp"

namespace regress::cli {
namespace {

settings::CommandLine command_line_in(const elsewhere::Message& request, const fs::path& history) {
    settings::CommandLine typed;
    request.at("command").get_to(typed.command);
    request.at("words").get_to(typed.words);
    request.at("values").get_to(typed.values);
    request.at("operands").get_to(typed.operands);
    request.at("known").get_to(typed.known);
    if (typed.known.contains(std::string(option::history.name)) && request.value("keeps_history", false))
        typed[option::history] = {history};
    return typed;
}

void take_variables(const Environment& variables) {
    for (const auto& [name, value] : inherited_environment()) {
        if (is_passed_on(name)) unsetenv(name.c_str());
    }
    for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
}

}  // namespace

int serve_far_job(const fs::path& folder, const Guard& guarded) {
    const auto work = [&](const elsewhere::Message& request, const fs::path& own_folder, Progress& progress) {
        const fs::path history = own_folder / "history.sqlite";
        const settings::CommandLine typed = command_line_in(request, history);
        elsewhere::Message result;
        const int code = guarded([&] {
            take_variables(request.at("variables"));
            if (request.at("has_modules")) setenv("REGRESS_MODULES", process::own_libraries().c_str(), 1);
            fs::current_path(request.at("folder").get<std::string>());
            std::optional<Document> found;
            hand_results_to({&progress, [&](const Document& document) {
                                 result["document"] = report::write_as("json", document);
                                 result["files"] = elsewhere::Message::object();
                                 found = document;
                             }});
            const std::vector<CliCommand> commands = cli_commands();
            const int verdict = std::ranges::find(commands, typed.command, &CliCommand::name)->execute(typed);
            if (found) result["files"] = files_to_return(typed, *found, history);
            return verdict;
        });
        result["code"] = code;
        return result;
    };
    return guarded([&] { return elsewhere::run_as_far_job(folder, work); });
}

}  // namespace regress::cli
