#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "results/origin.hpp"

namespace regress {

// A command line, sorted by option but still as text.
struct Arguments {
    std::vector<std::string> words;  // as typed, without the program
    OptionValues values;             // by the option's name, without dashes
    std::vector<std::string> paths;  // after --
    std::string command;
    std::set<std::string> known;  // the command's options
    Origin origin;                // of the values that come from a config

    [[nodiscard]] bool has(const std::string& option) const { return values.contains(option); }
    [[nodiscard]] std::vector<std::string> all(const std::string& option) const;
    [[nodiscard]] std::optional<std::string> one(const std::string& option) const;

    // The value, which must be among the choices. Without one, the first choice.
    [[nodiscard]] std::string choice(const std::string& option,
                                     const std::vector<std::string>& choices) const;
};

}  // namespace regress
