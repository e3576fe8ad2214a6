#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace regress {

// The values of options as text, by the options' names.
using OptionValues = std::map<std::string, std::vector<std::string>>;

// As they would be typed.
std::vector<std::string> words_of(const OptionValues& recipe);

// Where in a config file a benchmark's options were set. Empty for the command line.
struct Origin {
    std::string place;                           // of the benchmark: `regress.toml:9: benchmark "parser"`
    std::map<std::string, std::string> options;  // by the option's name: `regress.toml:14: devices`

    // Runs the work. A UsageError about something that the file set becomes a FileError at that line.
    void blame(const std::function<void()>& work) const;
};

}  // namespace regress
