#include "store/history.hpp"

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/jobs.hpp"
#include "cli/output.hpp"
#include "formats/series.hpp"
#include "measure/machine.hpp"
#include "plan/sides.hpp"
#include "process/signals.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/printable.hpp"
#include "util/strings.hpp"
#include "workflows/history/series_file.hpp"
#include "workflows/history/trends.hpp"

namespace regress {
namespace {

std::vector<HistorySeries> to_import(const std::string& file, const OptionResolver& resolver) {
    const auto revision = resolver.typed().one("commit");
    if (!revision) return read_series_file(file);
    const Settings settings = resolver.settings();
    const Repository repository = open_repository(settings, "--commit");
    const std::string commit = repository.resolve(*revision, "--commit").id;
    return read_results_as_points(
        file, {.commit = commit, .time = repository.time_of(commit)},
        settings.platform.empty() ? platform_of(this_machine()) : settings.platform);
}

// All files are read first, so that a bad one adds nothing.
void import_files(const OptionResolver& resolver) {
    std::vector<HistorySeries> series;
    std::size_t points = 0;
    for (const std::string& file : resolver.typed().all("import")) {
        for (HistorySeries& each : to_import(file, resolver))
            points += series.emplace_back(std::move(each)).points.size();
    }
    const std::size_t added = HistoryFile(history_file(resolver), Database::Access::shared).add(series);
    print_message(fmt::format("Added {} to {}{}.\n", count_of(added, "result"),
                              printable(history_file(resolver).string()),
                              added < points ? fmt::format("; it had the other {}", points - added) : ""));
}

std::vector<HistorySeries> series_asked_for(const OptionResolver& resolver) {
    if (const auto file = resolver.typed().one("FILE")) return read_series_file(*file);
    const std::filesystem::path file = history_file(resolver);
    return std::filesystem::exists(file) ? HistoryFile(file, Database::Access::existing).read()
                                         : std::vector<HistorySeries>();
}

int execute_history(const Arguments& arguments) {
    const OptionResolver resolver(arguments, {"threshold", "history"});
    if (arguments.has("commit") && !arguments.has("import"))
        throw UsageError("--commit is for a harness's results; give them with --import FILE");
    if (const auto file = arguments.one("FILE"); file && arguments.has("import"))
        throw UsageError(fmt::format(
            "unexpected '{}' beside --import; give --import before each file, or --history to add to it",
            *file));
    Output output(resolver.job());
    const Settings settings = resolver.settings();
    obey_signals();
    if (arguments.has("import")) import_files(resolver);
    if (const auto target = arguments.one("export")) {
        const std::string text = write_export(series_asked_for(resolver));
        *target == "-" ? print_result(text) : write_file(*target, text);
    }
    if (arguments.has("import") || arguments.has("export")) return exit_code::fine;

    HistoryReport report =
        find_trends(series_asked_for(resolver), settings, arguments.one("rev").value_or(""));
    if (report.series.empty() && report.notes.empty())
        report.notes.emplace_back(
            "There are no results yet. regress ci, run and record add those of a commit without uncommitted "
            "changes.");
    return output.deliver(std::move(report));
}

}  // namespace

CliCommand history_command() {
    return {
        .name = "history",
        .summary = "Show results over many commits, and where they changed",
        .operand = "FILE",
        .groups = {{"What to show",
                    {{"filter", "REGEX", Repeats::no, "Only the benchmarks whose names match"},
                     {"metric", "NAME", Repeats::yes, "Only this metric"},
                     {"platform", "NAME", Repeats::no, "Only this platform; with --commit, the results' own"},
                     {"rev", "REV", Repeats::no, "Follow the commits that lead to this (default: HEAD)"},
                     {"threshold", "SHARE", Repeats::no,
                      fmt::format("The smallest change to report (default: {:g}%)",
                                  100 * defaults::paired_threshold)},
                     {"better",
                      "WAY",
                      Repeats::no,
                      "lower or higher (default: by the unit, else lower)",
                      {"lower", "higher"}}}},
                   {"Carrying a history",
                    {options::history_file(),
                     {"export", "FILE", Repeats::no, "Write it as JSON, and show nothing"},
                     {"import", "FILE", Repeats::yes, "Add an export, another history or a CSV to it"},
                     {"commit", "REV", Repeats::no, "The imported files are a harness's results for this"}}},
                   options::config(false),
                   options::formats()},
        .examples =
            "FILE is a CSV of commit and value, an export, or a history. The exit code is 0 whatever is "
            "found.\n\n"
            "  regress history\n"
            "  regress history times.csv --format html --output trends.html\n"
            "  regress history --import history.json",
        .execute = execute_history};
}

}  // namespace regress
