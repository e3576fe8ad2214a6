#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "formats/own_json.hpp"
#include "git/repository.hpp"
#include "measure/catalog.hpp"
#include "plan/devices.hpp"
#include "settings/read_specs.hpp"
#include "util/printable.hpp"
#include "util/spelling.hpp"
#include "workflows/job/runner_factory.hpp"

namespace regress::cli {
namespace {

std::vector<std::string> case_names(const measure::FamilyInfo& family, bool is_short) {
    std::vector<std::string> names;
    for (const measure::Case& each : family.cases) {
        if (each.is_short == is_short) names.push_back(each.name);
    }
    return names;
}

std::string as_json(const measure::Catalog& catalog, plan::Devices& devices) {
    formats::Json json{{"schema", formats::json_schema},
                       {"families", formats::Json::array()},
                       {"devices", formats::Json::array()}};
    for (const measure::FamilyInfo& family : catalog.families) {
        formats::Json switches = formats::Json::object();
        for (const measure::Switch& each : family.switches) switches[each.name] = each.values;
        json["families"].push_back({{"name", family.name},
                                    {"reference", family.variants.front().name},
                                    {"variants", names_of(family.variants)},
                                    {"cases", names_of(family.cases)},
                                    {"short_cases", case_names(family, true)},
                                    {"counters", names_of(family.counters)},
                                    {"switches", switches},
                                    {"cpu_only", family.reach == measure::Reach::host}});
    }
    for (const std::string& name : devices.back_ends()) {
        const auto& [models, reason, versions] = devices.status_of(name);
        json["devices"].push_back({{"name", name},
                                   {"available", !models.empty()},
                                   {"reason", models.empty() ? formats::Json(reason) : formats::Json()},
                                   {"models", models}});
    }
    return formats::to_text(json);
}

// The words after a heading, in lines of at most 100 columns.
std::string wrapped(std::string_view heading, const std::vector<std::string>& words) {
    constexpr std::size_t width = 100;
    std::string text;
    std::string line = fmt::format("  {:<12}", heading);
    const std::size_t margin = line.size();
    for (const std::string& word : words) {
        if (line.size() + 1 + word.size() > width)
            text += std::exchange(line, std::string(margin, ' ')) + "\n";
        line += " " + word;
    }
    return words.empty() ? "" : text + line + "\n";
}

std::string as_text(const measure::Catalog& catalog, plan::Devices& devices) {
    std::string text;
    for (const measure::FamilyInfo& family : catalog.families) {
        text += fmt::format("{}:{}{}\n", family.name, family.summary.empty() ? "" : " " + family.summary,
                            family.reach == measure::Reach::host ? " (CPU only)" : "");
        for (std::size_t i = 0; i < family.variants.size(); ++i) {
            text += fmt::format("  {:<24} {}{}\n", family.full_name({i}), family.variants[i].summary,
                                i == 0 ? " (reference)" : "");
        }
        text += wrapped("short cases:", case_names(family, true)) +
                wrapped("long cases:", case_names(family, false)) +
                wrapped("counters:", names_of(family.counters)) +
                wrapped("switches:", names_of(family.switches)) + "\n";
    }
    text += "devices:\n";
    for (const std::string& name : devices.back_ends()) {
        const auto& [models, reason, versions] = devices.status_of(name);
        if (models.empty()) text += fmt::format("  {:<8} not available: {}\n", name, printable(reason));
        for (int index = 0; index < std::ssize(models); ++index)
            text += fmt::format("  {:<8} {}\n", DeviceName{name, index}.text(), printable(models[index]));
    }
    return text;
}

measure::Catalog catalog_of(const std::string& program) {
    const settings::SideSpec side{.folder = fs::current_path(), .program = program};
    const build::BuildTree here{git::project_root(side.folder), side.folder};
    return measure::ask_for_catalog(job::program_command(side, {}, here), fmt::format("'{}'", program),
                                    process::own_slot());
}

int execute_list(const settings::CommandLine& arguments) {
    settings::require_at_most(1, arguments.all(option::program), option::program);
    const bool is_json = arguments.choice(option::plain_format) == "json";
    const measure::Catalog catalog =
        arguments.has(option::program) ? catalog_of(arguments.text(option::program)) : measure::own_catalog();
    plan::Devices devices;
    if (arguments.has(option::program)) devices.take_from(catalog);
    print_result(is_json ? as_json(catalog, devices) : as_text(catalog, devices));
    return exit_code::fine;
}

}  // namespace

CliCommand list_command() {
    return {.name = "list",
            .summary = "Show the variants, their cases, and the devices",
            .groups = {{"Whose",
                        {option::program.with_help("Those of your own program, not the compiled-in ones")}},
                       {"Output", {option::plain_format}}},
            .execute = execute_list};
}

}  // namespace regress::cli
