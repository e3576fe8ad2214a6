#include "store/history.hpp"

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "formats/series.hpp"
#include "git/digest.hpp"
#include "git/repository.hpp"
#include "measure/machine.hpp"
#include "process/signals.hpp"
#include "results/note_kinds.hpp"
#include "shell/words.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/printable.hpp"
#include "util/strings.hpp"
#include "workflows/history/directions.hpp"
#include "workflows/history/edits.hpp"
#include "workflows/history/history.hpp"

namespace regress::cli {
namespace {

std::vector<HistorySeries> to_import(const std::string& file, const settings::OptionSet& options) {
    if (!options.has(option::commit)) {
        std::vector<HistorySeries> series = history::read_series_file(file);
        for (HistorySeries& each : series) {
            if (each.platform.empty()) each.platform = options.text(option::platform);
        }
        return series;
    }
    const git::Repository repository = git::Repository::holding(fs::current_path(), option::commit);
    const std::string commit = repository.resolve(options.text(option::commit), option::commit).id;
    return history::read_results_as_points(file, {.commit = commit, .time = repository.time_of(commit)},
                                           options.text(option::platform), measure::this_machine());
}

// All files are read first, so that a bad one adds nothing.
void import_files(const settings::OptionResolver& resolver) {
    const settings::OptionSet& options = resolver.options();
    std::vector<HistorySeries> series;
    std::size_t points = 0;
    for (const std::string& file : options.all(option::import_from)) {
        for (HistorySeries& each : to_import(file, options))
            points += series.emplace_back(std::move(each)).points.size();
    }
    const settings::RowSpec rules = resolver.row_spec();
    // Here --platform labels results, and chooses none.
    const auto is_meant = [&](const HistorySeries& each) { return history::is_chosen(each, rules, {}); };
    const std::size_t added =
        history::import_series(std::move(series), history::history_file(options), rules.better, is_meant);
    print_message(fmt::format("Added {} to {}{}.\n", count_of(added, "result"),
                              printable(history::history_file(options).string()),
                              added < points ? fmt::format("; it had the other {}", points - added) : ""));
}

bool asks_for_edits(const settings::OptionSet& options) {
    return options.has(option::old_name) || options.has(option::forget);
}

struct Edited {
    std::size_t renamed = 0;
    std::vector<HistorySeries> forgotten;
};

// Forgetting comes first, since it may make way for a new name.
Edited edit_series(std::vector<HistorySeries>& series, const settings::OptionResolver& resolver) {
    const settings::OptionSet& options = resolver.options();
    const history::SeriesChoice is_chosen = [rules = resolver.row_spec(),
                                             job = resolver.job_options()](const HistorySeries& each) {
        return history::is_chosen(each, rules, job);
    };
    Edited edited;
    if (options.has(option::forget))
        edited.forgotten = history::forget_commits(series, is_chosen, options.all(option::forget));
    if (options.has(option::old_name))
        edited.renamed = history::rename_benchmark(series, is_chosen, options.text(option::old_name),
                                                   options.text(option::new_name));
    return edited;
}

// Gives what to tell the user.
std::string keep_forgotten(const std::vector<HistorySeries>& forgotten, const fs::path& history) {
    constexpr std::size_t digits = 8;
    const std::string text = formats::write_export(forgotten);
    const std::string file = fmt::format("{}.forgotten-{}.json", history.string(),
                                         git::Digest().add(text).text().substr(0, digits));
    write_file(file, text);
    std::size_t points = 0;
    for (const HistorySeries& each : forgotten) points += each.points.size();
    return fmt::format(
        "Forgot {} of {} series. To undo that:\n  {}\n", count_of(points, "result"), forgotten.size(),
        printable(shell::command_line({"regress", "history", "--history", history, "--import", file})));
}

void edit_history(const settings::OptionResolver& resolver) {
    const fs::path file = history::history_file(resolver.options());
    if (!fs::exists(file))
        throw UsageError("{}: there is no history to edit yet; name another with --history", file.string());
    std::string message;
    store::HistoryFile(file, store::Database::Access::shared)
        .rewrite([&](std::vector<HistorySeries>& series) {
            const Edited edited = edit_series(series, resolver);
            if (!edited.forgotten.empty()) message = keep_forgotten(edited.forgotten, file);
            if (edited.renamed > 0)
                message += fmt::format("Renamed {}.\n", count_of(edited.renamed, "result"));
        });
    print_message(message);
}

// A file that was named is edited only as it is shown or exported.
std::vector<HistorySeries> series_asked_for(const settings::OptionResolver& resolver) {
    if (!resolver.typed().operands.empty()) {
        std::vector<HistorySeries> series = history::read_series_file(resolver.typed().operands.front());
        edit_series(series, resolver);
        const settings::RowSpec rules = resolver.row_spec();
        const settings::JobOptions job = resolver.job_options();
        history::apply_better(series, rules.better, [&](const HistorySeries& each) {
            return history::is_chosen(each, rules, job);
        });
        return series;
    }
    const fs::path file = history::history_file(resolver.options());
    return fs::exists(file) ? store::HistoryFile(file, store::Database::Access::existing).read()
                            : std::vector<HistorySeries>();
}

void check_history_flags(const settings::CommandLine& arguments) {
    const bool imports = arguments.has(option::import_from);
    if (arguments.has(option::commit) && !imports)
        throw UsageError("--commit is for a harness's results; give them with --import FILE");
    if (!arguments.operands.empty() && imports)
        throw UsageError(
            "unexpected '{}' beside --import; give --import before each file, or --history to add to it",
            arguments.operands.front());
    if (arguments.has(option::old_name) != arguments.has(option::new_name))
        throw UsageError("--rename and --to need each other; write --rename OLD --to NEW");
    if (arguments.has(option::fail_within) && arguments.has(option::export_to))
        throw UsageError("--export checks nothing; give --fail-within to a command of its own");
}

void export_history(const settings::OptionResolver& resolver) {
    const settings::CommandLine& typed = resolver.typed();
    const std::string target = typed.text(option::export_to);
    const std::string text = formats::write_export(series_asked_for(resolver));
    for (const std::string& input : typed.operands) require_apart(target, input);
    for (const std::string& input : typed.all(option::import_from)) require_apart(target, input);
    require_apart(target, history::history_file(resolver.options()));
    target == "-" ? print_result(text) : write_file(target, text);
}

int exit_code_of_history(const HistoryReport& report) {
    if (!report.recent || report.recent->verdict == Verdict::unchanged) return exit_code::fine;
    return report.recent->verdict == Verdict::regressed ? exit_code::regressed : exit_code::inconclusive;
}

int execute_history(const settings::CommandLine& arguments) {
    settings::CommandLine typed = arguments;
    typed.known = {std::string(option::threshold.name), std::string(option::history.name)};  // of a config
    const settings::OptionResolver resolver = resolve(typed);
    check_history_flags(arguments);
    Output output(resolver);
    const settings::RowSpec rules = resolver.row_spec();
    const history::TrendQuery query{arguments.text(option::tip), arguments.get(option::fail_within),
                                    arguments.operands.empty()};
    process::obey_signals();
    const bool imports = arguments.has(option::import_from);
    const bool edits = asks_for_edits(arguments) && arguments.operands.empty();
    if (imports) import_files(resolver);
    if (edits) edit_history(resolver);
    if (arguments.has(option::export_to)) export_history(resolver);
    if ((imports || edits || arguments.has(option::export_to)) && !query.recent_commits)
        return exit_code::fine;

    HistoryReport report =
        history::find_trends(series_asked_for(resolver), rules, resolver.job_options(), query);
    if (report.series.empty() && report.notes.texts().empty()) report.notes.add(note::empty_history());
    if (asks_for_edits(arguments) && !edits)
        report.notes.add(note::edited_in_memory(name_of_input(arguments.operands.front())));
    const int code = exit_code_of_history(report);
    output.deliver(std::move(report));
    return code;
}

}  // namespace

CliCommand history_command() {
    using namespace option;
    const std::vector<settings::Option> shown{
        filter,
        metric.with_help("Only this metric"),
        platform.with_help("Only this platform; with --import, that of results\nwhich name none"),
        tip,
        threshold.with_help("The smallest change to report (default: 2%)"),
        better,
        fail_within};
    return {.name = "history",
            .summary = "Show results over many commits, and where they changed",
            .operand = "FILE",
            .groups = {{"What to show", shown},
                       {"Carrying a history", {option::history, export_to, import_from, commit}},
                       {"Correcting a history", {old_name, new_name, forget}},
                       {"Config", {config, no_config}},
                       groups::formats()},
            .examples =
                "FILE is a CSV of commit and value, an export, a history, a data.js of "
                "github-action-benchmark, or\n"
                "asv's results folder. Without --fail-within, the exit code is 0 whatever is found.\n\n"
                "  regress history\n"
                "  regress history times.csv --format html --output trends.html\n"
                "  regress history --import history.json",
            .execute = execute_history};
}

}  // namespace regress::cli
