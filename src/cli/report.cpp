#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "formats/own_json.hpp"
#include "formats/source_text.hpp"
#include "process/signals.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"

namespace regress::cli {
namespace {

int execute_report(const settings::CommandLine& arguments) {
    const std::string file =
        arguments.operands.empty() ? last_job_file().string() : arguments.operands.front();
    if (arguments.operands.empty() && !fs::exists(file))
        throw UsageError(
            "no job has run in this project yet; run one, or give a result that was saved with --format "
            "json");
    Output output(arguments, arguments.operands, Novelty::shown_again);
    process::obey_signals();
    const std::string name = name_of_input(file);
    const formats::SourceText source(read_input(file, formats::most_input_bytes), name);
    output.deliver(formats::read_document(formats::JsonValue::parse(
        std::string(source.text()), name, "save the result again with --format json")));
    return exit_code::fine;
}

}  // namespace

CliCommand report_command() {
    return {.name = "report",
            .summary = "Show the last job, or a saved JSON result, in any format",
            .operand = "FILE",
            .groups = {groups::formats()},
            .examples =
                "It exits with 0 whatever the result's verdict.\n\n"
                "  regress report --all\n"
                "  regress report result.json --format markdown\n"
                "  regress report result.json --report report.html --report junit.xml",
            .execute = execute_report};
}

}  // namespace regress::cli
