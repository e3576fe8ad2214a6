// regress.toml, as the options that it stands for.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/origin.hpp"
#include "results/row_choice.hpp"

namespace regress {

inline constexpr const char* config_name = "regress.toml";

// What one table sets. A flag that is switched off, or an empty list, has no values.
struct ConfigTable {
    std::string name;  // of a benchmark: the one given, or else its command or variant
    OptionValues values;
    Origin origin;
};

struct Config {
    std::filesystem::path file;
    ConfigTable top;  // with [build]
    std::vector<ConfigTable> benchmarks;
    std::map<std::string, ConfigTable> commands;  // [ci] and [bisect]
    std::vector<ThresholdRule> thresholds;
    std::vector<Waiver> waivers;
};

// Checks every key and value. What is wrong is a FileError that names its line.
Config parse_config(const std::string& text, const std::filesystem::path& file);

// The nearest regress.toml from this folder up to `top`.
std::optional<std::filesystem::path> find_config(const std::filesystem::path& folder,
                                                 const std::filesystem::path& top);

}  // namespace regress
