#include "store/cache.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "build/workspace.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/via.hpp"
#include "formats/own_json.hpp"
#include "results/units.hpp"
#include "settings/read_specs.hpp"
#include "store/build_logs.hpp"
#include "util/errors.hpp"
#include "util/folders.hpp"
#include "util/printable.hpp"
#include "util/ranges.hpp"
#include "util/spelling.hpp"
#include "util/strings.hpp"

namespace regress::cli {
namespace {

const std::vector<std::string> cache_actions{"show", "clear", "log"};

std::string_view kind_of(const store::CacheListing& entry) {
    if (entry.kind == store::CacheKind::checkouts) return "checkout";
    if (entry.kind == store::CacheKind::journals)
        return entry.record && !entry.record->unfinished ? "journal" : "open journal";
    if (!entry.record) return "unfinished";
    return entry.record->error.empty() ? "build" : "failed build";
}

// A journal grows after its record is written.
store::CacheRecord record_of(const store::CacheListing& entry) {
    store::CacheRecord record = entry.record.value_or(store::CacheRecord());
    if (!entry.record || entry.kind == store::CacheKind::journals) record.bytes = bytes_in(entry.folder);
    return record;
}

std::string size_text(std::uint64_t bytes) {
    return format_value(static_cast<double>(bytes), "B");
}

std::string show_cache(const store::Cache& cache, std::uint64_t limit, bool as_json) {
    std::uint64_t bytes = 0;
    formats::Json entries = formats::Json::array();
    std::map<std::string, std::string> by_project;
    for (const store::CacheListing& entry : cache.list()) {
        const store::CacheRecord record = record_of(entry);
        bytes += record.bytes;
        entries.push_back({{"kind", kind_of(entry)},
                           {"project", record.project},
                           {"title", record.title},
                           {"bytes", record.bytes},
                           {"folder", entry.folder.string()}});
        by_project[record.project] +=
            fmt::format("  {:<12} {:>9}  {}\n", kind_of(entry), size_text(record.bytes),
                        shorten(printable(record.title), 70));
    }
    if (as_json) {
        return formats::to_text({{"schema", formats::json_schema},
                                 {"folder", store::cache_folder().string()},
                                 {"bytes", bytes},
                                 {"limit", limit},
                                 {"entries", entries}});
    }
    std::string text;
    for (const auto& [project, lines] : by_project)
        text += fmt::format("{}:\n{}\n", project.empty() ? "being written" : printable(project), lines);
    return text + fmt::format("{} holds {}, of at most {}.\n", printable(store::cache_folder().string()),
                              size_text(bytes), size_text(limit));
}

std::string clear_cache(const store::Cache& cache, bool failures_only, bool as_json) {
    const store::Removal removal = cache.remove([&](const store::CacheListing& entry) {
        return !failures_only ||
               (entry.kind == store::CacheKind::builds && entry.record && !entry.record->error.empty());
    });
    build::remove_abandoned_jobs(store::cache_folder());
    store::remove_build_logs();
    if (!failures_only) remove_tree(last_job_file().parent_path());
    if (as_json) {
        return formats::to_text({{"schema", formats::json_schema},
                                 {"removed", removal.entries},
                                 {"bytes", removal.bytes},
                                 {"in_use", removal.in_use}});
    }
    return fmt::format(
        "Removed {} ({}){}.\n", count_of(removal.entries, "item"), size_text(removal.bytes),
        removal.in_use > 0 ? fmt::format(", and left {} that a running job uses", removal.in_use) : "");
}

int execute_cache(const settings::CommandLine& arguments) {
    if (goes_elsewhere(arguments)) return ask_elsewhere(arguments);
    const std::string action = arguments.operands.empty() ? "show" : arguments.operands.front();
    if (!contains(cache_actions, action))
        throw UsageError("cache: unknown action '{}'; {}", action, suggest(action, cache_actions));
    if (arguments.operands.size() > (action == "log" ? 2U : 1U))
        throw UsageError("unexpected '{}'; see regress cache --help", arguments.operands.back());
    if (action != "clear" && arguments.has(option::failures))
        throw UsageError("--failures is for regress cache clear; leave it out");
    if (action == "log") {
        print_result(printable_lines(
            store::read_build_log(arguments.operands.size() > 1 ? arguments.operands.back() : "")));
        return exit_code::fine;
    }
    const bool as_json = arguments.choice(option::plain_format) == "json";
    const store::Cache cache(store::cache_folder());
    print_result(action == "show" ? show_cache(cache, settings::read_cache_limit(arguments), as_json)
                                  : clear_cache(cache, arguments.has(option::failures), as_json));
    return exit_code::fine;
}

}  // namespace

CliCommand cache_command() {
    return {.name = "cache",
            .summary = "Show or clear the kept builds, checkouts and journals",
            .operand = "action",
            .operand_repeats = true,
            .actions = cache_actions,
            .groups = {{"Clearing", {option::failures}},
                       groups::other_place(),
                       {"Output", {option::plain_format}}},
            .examples =
                "log prints what a failed build printed: the newest, or the one that a report names.\n\n"
                "  regress cache log 1a2b3c4d\n  regress cache show\n  regress cache clear\n  regress cache "
                "clear --failures",
            .execute = execute_cache};
}

}  // namespace regress::cli
