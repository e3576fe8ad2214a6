// regress.toml, as the options that it stands for.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/row_rules.hpp"
#include "settings/option_set.hpp"
#include "util/fs.hpp"

namespace regress::settings {

inline constexpr const char* config_name = "regress.toml";

// What one table sets. A flag that is switched off, or an empty list, is there without values.
struct ConfigTable : OptionSet {
    std::string name;  // of a benchmark: the one given, or else its command or variant
};

struct Config {
    fs::path file;
    ConfigTable top;  // with [build]
    std::vector<ConfigTable> benchmarks;
    std::map<std::string, ConfigTable> commands;  // [ci] and [bisect]
    std::vector<ThresholdRule> thresholds;
    std::vector<Waiver> waivers;
    std::vector<std::string> rules;  // both of those, as text
};

// A mistake in one key of a base's config must not keep a gate from its benchmarks.
enum class BadKeys : std::uint8_t { refuse, pass_over };

// Checks every key and value. What is wrong is a FileError that names its line.
Config parse_config(const std::string& bytes, const fs::path& file, BadKeys bad_keys = BadKeys::refuse);

// The nearest regress.toml from this folder up to `top`.
std::optional<fs::path> find_config(const fs::path& folder, const fs::path& top);

}  // namespace regress::settings
