#include "cli/recipe.hpp"

#include <algorithm>
#include <array>

namespace regress {
namespace {

constexpr std::array selecting{"run",    "variant", "set",    "name",    "param", "tag",
                               "filter", "device",  "metric", "extract", "unit",  "read"};
constexpr std::array running{"build", "build-input", "artifact", "prepare", "env", "warmup", "better"};

}  // namespace

Recipe recipe_of(const Arguments& arguments) {
    Recipe recipe = arguments.values;
    std::erase_if(recipe, [](const auto& option) {
        return std::ranges::count(selecting, option.first) + std::ranges::count(running, option.first) == 0;
    });
    return recipe;
}

Arguments with_recipe(Arguments arguments, const Recipe& recipe) {
    // Through recipe_of again, so that a file cannot bring in other options, such as --output.
    Recipe inherited = recipe_of({.values = recipe});
    if (arguments.has("run") || arguments.has("variant")) {
        for (const char* option : {"run", "variant", "set", "name"}) inherited.erase(option);
    }
    // The user's variables come later, and so win one by one.
    if (arguments.has("env") && inherited.contains("env")) {
        std::vector<std::string>& variables = arguments.values["env"];
        variables.insert(variables.begin(), inherited["env"].begin(), inherited["env"].end());
    }
    arguments.values.merge(inherited);
    return arguments;
}

bool overrides_selection(const Arguments& arguments) {
    return std::ranges::any_of(selecting, [&](const char* option) { return arguments.has(option); });
}

}  // namespace regress
