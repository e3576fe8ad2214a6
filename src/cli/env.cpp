#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/via.hpp"
#include "formats/own_json.hpp"
#include "measure/catalog.hpp"
#include "measure/machine.hpp"
#include "plan/devices.hpp"
#include "util/ranges.hpp"
#include "util/spelling.hpp"
#include "util/strings.hpp"

namespace regress::cli {
namespace {

using Facts = std::vector<std::pair<std::string, std::string>>;

// The main ones first, and those even where they are unknown.
Facts facts_in_order(const Machine& machine, double load) {
    Params rest = facts_of(machine);
    rest["load"] = fmt::format("{:.2f}", load);
    Facts facts;
    for (const char* name :
         {"cpu", "architecture", "cores", "memory", "governor", "boost", "smt", "load", "container",
          "cpu_limit", "memory_limit", "kernel", "distribution", "compiler"}) {
        facts.emplace_back(name, rest[name].empty() ? "unknown" : rest[name]);
        rest.erase(name);
    }
    append(facts, rest);
    return facts;
}

int execute_env(const settings::CommandLine& arguments) {
    if (goes_elsewhere(arguments)) return ask_elsewhere(arguments);
    const bool as_json = arguments.choice(option::plain_format) == "json";
    // Before our own probes add to it.
    const double load = measure::load_average();
    const Machine machine = measure::this_machine_with_tools();
    const std::vector<std::string> advice = measure::noise_advice(machine, load);
    Facts facts = facts_in_order(machine, load);
    formats::Json gpus = formats::Json::array();
    plan::Devices devices;
    for (const std::string& name : names_of(measure::own_catalog().back_ends)) {
        if (name == host_device) continue;
        const auto& [models, reason, versions] = devices.status_of(name);
        gpus.push_back({{"name", name},
                        {"models", models},
                        {"versions", versions},
                        {"reason", models.empty() ? formats::Json(reason) : formats::Json()}});
        facts.emplace_back(name, (models.empty() ? "no device: " + reason : join(models, ", ")) +
                                     (versions.empty() ? "" : "; " + versions));
    }
    if (as_json) {
        print_result(formats::to_text({{"schema", formats::json_schema},
                                       {"platform", platform_of(machine)},
                                       {"machine", formats::to_json(machine)},
                                       {"load", load},
                                       {"gpus", gpus},
                                       {"advice", advice}}));
        return exit_code::fine;
    }
    const report::TextStyle style = style_for_results();
    std::string text;
    for (auto& [name, value] : facts) {
        std::ranges::replace(name, '_', ' ');
        text += style.line(fmt::format("{:<22} {}", name, value));
    }
    print_result(report::paragraphs({text, advice.empty()
                                               ? style.line("Nothing that can be seen from here adds noise.")
                                               : style.line("For less noise:") + style.lines(advice, "- ")}));
    return exit_code::fine;
}

}  // namespace

CliCommand env_command() {
    return {.name = "env",
            .summary = "Show the machine, and what makes it noisy",
            .groups = {groups::other_place(), {"Output", {option::plain_format}}},
            .examples = "It only reads: no setting is changed.",
            .execute = execute_env};
}

}  // namespace regress::cli
