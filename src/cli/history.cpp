#include "store/history.hpp"

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "formats/series.hpp"
#include "git/repository.hpp"
#include "measure/machine.hpp"
#include "process/signals.hpp"
#include "results/note_kinds.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/printable.hpp"
#include "util/strings.hpp"
#include "workflows/history/history.hpp"

namespace regress::cli {
namespace {

std::vector<HistorySeries> to_import(const std::string& file, const settings::OptionSet& options) {
    if (!options.has(option::commit)) return history::read_series_file(file);
    const git::Repository repository = git::Repository::holding(fs::current_path(), option::commit);
    const std::string commit = repository.resolve(options.text(option::commit), option::commit).id;
    return history::read_results_as_points(file, {.commit = commit, .time = repository.time_of(commit)},
                                           options.has(option::platform)
                                               ? options.text(option::platform)
                                               : platform_of(measure::this_machine()));
}

// All files are read first, so that a bad one adds nothing.
void import_files(const settings::OptionSet& options) {
    std::vector<HistorySeries> series;
    std::size_t points = 0;
    for (const std::string& file : options.all(option::import_from)) {
        for (HistorySeries& each : to_import(file, options))
            points += series.emplace_back(std::move(each)).points.size();
    }
    const std::size_t added =
        store::HistoryFile(history::history_file(options), store::Database::Access::shared).add(series);
    print_message(fmt::format("Added {} to {}{}.\n", count_of(added, "result"),
                              printable(history::history_file(options).string()),
                              added < points ? fmt::format("; it had the other {}", points - added) : ""));
}

std::vector<HistorySeries> series_asked_for(const settings::OptionResolver& resolver) {
    if (!resolver.typed().operands.empty())
        return history::read_series_file(resolver.typed().operands.front());
    const fs::path file = history::history_file(resolver.options());
    return fs::exists(file) ? store::HistoryFile(file, store::Database::Access::existing).read()
                            : std::vector<HistorySeries>();
}

int execute_history(const settings::CommandLine& arguments) {
    settings::CommandLine typed = arguments;
    typed.known = {std::string(option::threshold.name), std::string(option::history.name)};  // of a config
    const settings::OptionResolver resolver = resolve(typed);
    const bool imports = arguments.has(option::import_from);
    if (arguments.has(option::commit) && !imports)
        throw UsageError("--commit is for a harness's results; give them with --import FILE");
    if (!arguments.operands.empty() && imports)
        throw UsageError(
            "unexpected '{}' beside --import; give --import before each file, or --history to add to it",
            arguments.operands.front());
    Output output(resolver);
    const settings::RowSpec rules = resolver.row_spec();
    process::obey_signals();
    if (imports) import_files(resolver.options());
    if (const std::string target = arguments.text(option::export_to); !target.empty()) {
        const std::string text = formats::write_export(series_asked_for(resolver));
        for (const std::string& input : arguments.operands) require_apart(target, input);
        for (const std::string& input : arguments.all(option::import_from)) require_apart(target, input);
        require_apart(target, history::history_file(resolver.options()));
        target == "-" ? print_result(text) : write_file(target, text);
    }
    if (imports || arguments.has(option::export_to)) return exit_code::fine;

    HistoryReport report = history::find_trends(series_asked_for(resolver), rules, resolver.job_options(),
                                                arguments.text(option::tip));
    if (report.series.empty() && report.notes.texts().empty()) report.notes.add(note::empty_history());
    return output.deliver(std::move(report));
}

}  // namespace

CliCommand history_command() {
    using namespace option;
    const std::vector<settings::Option> shown{
        filter,
        metric.with_help("Only this metric"),
        platform.with_help("Only this platform; with --commit, the results' own"),
        tip,
        threshold.with_help("The smallest change to report (default: 2%)"),
        better};
    return {.name = "history",
            .summary = "Show results over many commits, and where they changed",
            .operand = "FILE",
            .groups = {{"What to show", shown},
                       {"Carrying a history", {option::history, export_to, import_from, commit}},
                       {"Config", {config, no_config}},
                       groups::formats()},
            .examples =
                "FILE is a CSV of commit and value, an export, or a history. The exit code is 0 whatever is "
                "found.\n\n"
                "  regress history\n"
                "  regress history times.csv --format html --output trends.html\n"
                "  regress history --import history.json",
            .execute = execute_history};
}

}  // namespace regress::cli
