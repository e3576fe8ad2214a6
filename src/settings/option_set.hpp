#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "results/row.hpp"
#include "results/units.hpp"
#include "settings/options.hpp"
#include "util/regex.hpp"

namespace regress::settings {

// Where a config set some options.
struct ConfigLines {
    Params of_options;         // `regress.toml:14: devices`, by the option's name
    std::string of_benchmark;  // `regress.toml:9: benchmark "parser"`; empty unless they are those of one

    [[nodiscard]] bool has(const Option& option) const {
        return of_options.contains(std::string(option.name));
    }

    // Runs the work. A UsageError in it is thrown again with the config's line, where a config is to blame.
    void blame(const std::function<void()>& work) const;
};

// The values that a command line, a config's table or a baseline gives to options. They stay text until they
// are asked for, since that is how a baseline stores them and how a report repeats them.
struct OptionSet {
    OptionValues values;
    ConfigLines lines;

    [[nodiscard]] bool has(const Option& option) const { return values.contains(std::string(option.name)); }
    // Whether it says what to measure.
    [[nodiscard]] bool has_a_subject() const {
        return has(option::run) || has(option::variant) || has(option::program) || has(option::kernels);
    }
    [[nodiscard]] std::vector<std::string> all(const Option& option) const;
    std::vector<std::string>& operator[](const Option& option) { return values[std::string(option.name)]; }
    void erase(const Option& option);

    // The last value as it was given, or nothing.
    [[nodiscard]] std::string text(const Option& option) const;

    // The value, which must be among the option's choices. Without one, the first choice.
    [[nodiscard]] std::string choice(const option::OneOf& option) const;

    // The value as its type. Throws OptionError if it is not one.
    template <ValueType type>
    [[nodiscard]] auto get(const TypedOption<type>& option) const {
        const auto parsed = [&](auto parse) {
            return has(option) ? std::optional(parse(text(option), option)) : std::nullopt;
        };
        if constexpr (type == ValueType::share) return parsed(parse_fraction);
        if constexpr (type == ValueType::duration) return parsed(parse_duration);
        if constexpr (type == ValueType::size) return parsed(parse_size);
        if constexpr (type == ValueType::pattern)
            return parsed([](const std::string& given, const Place& place) { return Regex(given, place); });
        if constexpr (type == ValueType::count)
            return parsed([&](const std::string& given, const Place& place) {
                return parse_count(given, place, option.traits.least);
            });
    }

    // Undoes the masks of a printed command, and makes the secrets known so that they can be masked in turn.
    void take_in_secrets();
};

struct CommandLine : OptionSet {
    std::vector<std::string> words;  // as typed, without the program
    std::string command;
    std::vector<std::string> operands;
    std::set<std::string> known;  // the command's options
};

// As a command line, with its secrets masked.
std::string printed_command(const std::vector<std::string>& words);

// A --filter for just this benchmark. Any text matches where its name holds a secret.
std::string printed_filter(const BenchmarkId& id);

}  // namespace regress::settings
