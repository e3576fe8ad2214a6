#include "settings/recipe.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "process/secrets.hpp"
#include "util/strings.hpp"

namespace regress {
namespace {

constexpr std::array selecting{"run",    "variant", "set",    "name",    "param", "tag",
                               "filter", "device",  "metric", "extract", "unit",  "read"};
constexpr std::array running{"build",   "build-input", "artifact", "prepare", "env",
                             "run-env", "folder",      "warmup",   "better"};
constexpr std::array of_the_workload{"run",  "variant", "set", "extract", "unit",
                                     "read", "prepare", "env", "run-env", "folder"};
constexpr std::array of_the_build{"build", "build-input", "artifact"};

std::vector<Difference> differences_in(std::span<const char* const> options, const OptionValues& then,
                                       const OptionValues& now) {
    std::vector<Difference> differences;
    for (const std::string option : options) {
        const auto text_in = [&](const OptionValues& recipe) {
            std::vector<std::string> values =
                recipe.contains(option) ? recipe.at(option) : std::vector<std::string>();
            if (option.ends_with("env")) std::ranges::sort(values);
            return values.empty() ? "none" : join(values, ", ");
        };
        if (text_in(then) != text_in(now)) differences.push_back({option, text_in(then), text_in(now)});
    }
    return differences;
}

}  // namespace

OptionValues recipe_of(OptionValues options) {
    for (const char* option : {"env", "run-env"}) std::erase_if(options[option], assigns_a_secret);
    std::erase_if(options, [](const auto& option) {
        return option.second.empty() ||
               std::ranges::count(selecting, option.first) + std::ranges::count(running, option.first) == 0;
    });
    return options;
}

OptionValues with_recipe(OptionValues typed, const OptionValues& recipe) {
    // Through recipe_of again, so that a file cannot bring in other options, such as --output.
    OptionValues inherited = recipe_of(recipe);
    if (typed.contains("run") || typed.contains("variant")) {
        for (const char* option : {"run", "variant", "set", "name"}) inherited.erase(option);
    }
    // The user's variables come later, and so win one by one.
    for (const char* option : {"env", "run-env"}) {
        if (!typed.contains(option) || !inherited.contains(option)) continue;
        typed[option].insert(typed[option].begin(), inherited[option].begin(), inherited[option].end());
    }
    typed.merge(inherited);
    return typed;
}

bool overrides_selection(const OptionValues& options) {
    return options.contains("benchmark") ||
           std::ranges::any_of(selecting, [&](const char* option) { return options.contains(option); });
}

std::vector<Difference> workload_differences(const OptionValues& then, const OptionValues& now) {
    return differences_in(of_the_workload, recipe_of(then), recipe_of(now));
}

std::vector<Difference> recipe_differences(const OptionValues& then, const OptionValues& now) {
    std::vector<Difference> differences = workload_differences(then, now);
    std::ranges::move(differences_in(of_the_build, then, now), std::back_inserter(differences));
    return differences;
}

}  // namespace regress
