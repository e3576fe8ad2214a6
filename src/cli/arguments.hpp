#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace regress {

// A command line, sorted by option but still as text.
struct Arguments {
    std::vector<std::string> words;                          // as typed, without the program
    std::map<std::string, std::vector<std::string>> values;  // by the option's name, without dashes
    std::vector<std::string> paths;                          // after --

    [[nodiscard]] bool has(const std::string& option) const { return values.contains(option); }
    [[nodiscard]] std::vector<std::string> all(const std::string& option) const;
    [[nodiscard]] std::optional<std::string> one(const std::string& option) const;

    // The value, which must be among the choices. Without one, the first choice.
    [[nodiscard]] std::string choice(const std::string& option,
                                     const std::vector<std::string>& choices) const;
};

}  // namespace regress
