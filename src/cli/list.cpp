#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "formats/own_json.hpp"
#include "text/strings.hpp"
#include "variants/table.hpp"

namespace regress {
namespace {

std::vector<std::string> case_names(const Family& family, bool is_short) {
    std::vector<std::string> names;
    for (const Case& each : family.cases) {
        if (each.is_short == is_short) names.push_back(each.name);
    }
    return names;
}

template <typename Named>
std::vector<std::string> names_of(const std::vector<Named>& things) {
    std::vector<std::string> names(things.size());
    std::ranges::transform(things, names.begin(), &Named::name);
    return names;
}

std::string as_json() {
    Json json{{"schema", json_schema}, {"families", Json::array()}, {"devices", Json::array()}};
    for (const Family& family : families()) {
        json["families"].push_back({{"name", family.name},
                                    {"reference", family.variants.front().name},
                                    {"variants", names_of(family.variants)},
                                    {"cases", names_of(family.cases)},
                                    {"short_cases", case_names(family, true)},
                                    {"counters", names_of(family.counters)}});
    }
    for (const Device& device : devices()) {
        json["devices"].push_back({{"name", device.name},
                                   {"available", device.available},
                                   {"reason", device.available ? Json() : Json(device.reason)}});
    }
    return to_text(json);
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

std::string as_text() {
    std::string text;
    for (const Family& family : families()) {
        text += fmt::format("{}: {}\n", family.name, family.summary);
        for (const Variant& variant : family.variants) {
            text += fmt::format("  {:<24} {}{}\n", full_name(family, variant), variant.summary,
                                &variant == &family.variants.front() ? " (reference)" : "");
        }
        text += wrapped("short cases:", case_names(family, true)) +
                wrapped("long cases:", case_names(family, false)) +
                wrapped("counters:", names_of(family.counters)) + "\n";
    }
    text += "devices:\n";
    for (const Device& device : devices()) {
        text += fmt::format("  {:<6} {}\n", device.name,
                            device.available ? "available" : "not available: " + device.reason);
    }
    return text;
}

int execute_list(const Arguments& arguments) {
    print_result(arguments.choice("format", {"text", "json"}) == "json" ? as_json() : as_text());
    return exit_code::fine;
}

}  // namespace

CliCommand list_command() {
    return {.name = "list",
            .summary = "Show the compiled-in variants, their cases, and the devices",
            .groups = {{"Output", {options::format()}}},
            .execute = execute_list};
}

}  // namespace regress
