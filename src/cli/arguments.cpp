#include "cli/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/errors.hpp"
#include "util/spelling.hpp"

namespace regress {

std::vector<std::string> Arguments::all(const std::string& option) const {
    return has(option) ? values.at(option) : std::vector<std::string>();
}

std::optional<std::string> Arguments::one(const std::string& option) const {
    const std::vector<std::string> given = all(option);
    return given.empty() ? std::nullopt : std::optional(given.back());
}

std::string Arguments::choice(const std::string& option, const std::vector<std::string>& choices) const {
    std::string value = one(option).value_or(choices.front());
    if (std::ranges::count(choices, value) == 0) {
        throw UsageError(fmt::format("--{}: unknown value '{}'; {}", option, value, suggest(value, choices)));
    }
    return value;
}

}  // namespace regress
