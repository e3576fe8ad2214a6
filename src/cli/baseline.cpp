#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "formats/own_json.hpp"
#include "git/repository.hpp"
#include "results/units.hpp"
#include "stats/unpaired_test.hpp"
#include "store/baselines.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/spelling.hpp"
#include "util/strings.hpp"

namespace regress::cli {
namespace {

bool keeps_programs(const store::Baseline& baseline, const store::Snapshot& snapshot) {
    return std::ranges::any_of(snapshot.benchmarks, [&](const store::RecordedBenchmark& benchmark) {
        return std::ranges::any_of(
            benchmark.kept, [&](const auto& kept) { return !baseline.path_of_kept(kept.second).empty(); });
    });
}

std::string summary_of(const store::Baseline& baseline, const store::Snapshot& snapshot) {
    std::string text = fmt::format("{}, {}: {}", snapshot.platform, snapshot.report.provenance.date,
                                   count_of(snapshot.report.rows.size(), "result"));
    if (!snapshot.revision.empty()) text += ", revision " + short_id(snapshot.revision);
    if (keeps_programs(baseline, snapshot)) return text + ", kept executable";
    return snapshot.revision.empty() ? text + ", numbers only" : text;
}

formats::Json summary_json(const store::Baseline& baseline, const store::Snapshot& snapshot) {
    return {{"platform", snapshot.platform},
            {"date", snapshot.report.provenance.date},
            {"revision", snapshot.revision.empty() ? formats::Json() : formats::Json(snapshot.revision)},
            {"kept_executable", keeps_programs(baseline, snapshot)},
            {"rows", snapshot.report.rows.size()}};
}

// One that cannot be read is listed with its error, so that it does not hide the others.
std::string list_baselines(const store::Baselines& baselines, bool as_json) {
    const report::TextStyle style = style_for_results();
    formats::Json all = formats::Json::array();
    std::string text;
    for (const std::string& name : baselines.names()) {
        formats::Json& entry =
            all.emplace_back(formats::Json{{"name", name}, {"recordings", formats::Json::array()}});
        text += style.line(name);
        try {
            const store::Baseline baseline = baselines.load(name);
            for (const store::Snapshot& snapshot : baseline.snapshots) {
                entry["recordings"].push_back(summary_json(baseline, snapshot));
                text += style.line("  " + summary_of(baseline, snapshot));
            }
        } catch (const UsageError& error) {
            entry["error"] = error.what();
            text += style.line(fmt::format("  {}", error.what()));
        }
    }
    if (as_json) return formats::to_text({{"schema", formats::json_schema}, {"baselines", all}});
    return text.empty() ? "There are no baselines; regress record NAME makes one.\n" : text;
}

std::string snapshot_text(const store::Baseline& baseline, const store::Snapshot& snapshot,
                          const report::TextStyle& style) {
    std::string text = style.line(baseline.name + " on " + summary_of(baseline, snapshot));
    for (const store::RecordedBenchmark& benchmark : snapshot.benchmarks) {
        text += style.line(fmt::format(
            "  {}{}", settings::printed_command(settings::Definition(benchmark.options).as_flags()),
            benchmark.folder == "." ? "" : ", in " + benchmark.folder));
        for (std::size_t place = 0; place < snapshot.report.rows.size(); ++place) {
            const Row& row = snapshot.report.rows[place];
            if (row.benchmark != benchmark.name) continue;
            const std::vector<double>& drifts = snapshot.drifts[place];
            text += style.row(row, "    ");
            if (!drifts.empty())
                text += style.line(fmt::format("      allowance for drift: {}, from {}",
                                               format_percent(stats::drift_allowance(drifts)),
                                               count_of(drifts.size(), "repeat")));
        }
    }
    return text;
}

std::string show_baseline(store::Baseline baseline, const std::string& platform, bool as_json) {
    if (!platform.empty()) baseline.snapshots = {store::snapshot_on(baseline, platform)};
    std::vector<std::string> parts;
    formats::Json recordings = formats::Json::array();
    for (const store::Snapshot& snapshot : baseline.snapshots) {
        parts.push_back(snapshot_text(baseline, snapshot, style_for_results()));
        formats::Json& json = recordings.emplace_back(summary_json(baseline, snapshot));
        for (const store::RecordedBenchmark& each : snapshot.benchmarks)
            json["benchmarks"].push_back(
                {{"name", each.name}, {"recipe", each.options}, {"folder", each.folder}});
        json.update(formats::to_json(snapshot.report));
    }
    return as_json
               ? formats::to_text(
                     {{"schema", formats::json_schema}, {"name", baseline.name}, {"recordings", recordings}})
               : report::paragraphs(parts);
}

int execute_baseline(const settings::CommandLine& arguments) {
    const std::vector<std::string>& words = arguments.operands;
    const std::string action = words.empty() ? "list" : words.front();
    if (const std::vector<std::string> actions = baseline_command().actions; !contains(actions, action))
        throw UsageError("baseline: unknown action '{}'; {}", action, suggest(action, actions));
    if (action == "list" ? words.size() > 1 : words.size() != 2)
        throw UsageError(action == "list"
                             ? fmt::format("unexpected '{}'; regress baseline show NAME shows one", words[1])
                             : fmt::format("give one name, like regress baseline {} v1", action));
    const bool as_json = arguments.choice(option::plain_format) == "json";
    const std::string platform = arguments.text(option::platform);
    const store::Baselines baselines(git::project_root(fs::current_path()));
    if (action == "delete") {
        baselines.remove(words[1], platform);
        print_result(as_json
                         ? formats::to_text({{"schema", formats::json_schema}, {"deleted", words[1]}})
                         : report::TextStyle().line(fmt::format("Deleted baseline {}{}.", words[1],
                                                                platform.empty() ? "" : " on " + platform)));
    } else {
        print_result(action == "list" ? list_baselines(baselines, as_json)
                                      : show_baseline(baselines.load(words[1]), platform, as_json));
    }
    return exit_code::fine;
}

}  // namespace

CliCommand baseline_command() {
    return {.name = "baseline",
            .summary = "List, show or delete the recorded baselines",
            .operand = "action",
            .operand_repeats = true,
            .actions = {"list", "show", "delete"},
            .groups = {{"Choosing",
                        {option::platform.with_help("Show or delete only this platform's recording")}},
                       {"Output", {option::plain_format}}},
            .examples = "  regress baseline list\n  regress baseline show v1\n  regress baseline delete v1",
            .execute = execute_baseline};
}

}  // namespace regress::cli
