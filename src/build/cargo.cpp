#include "build/cargo.hpp"

#include <unistd.h>
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/regex.hpp"

namespace regress::build {

bool shares_cargo_target(const fs::path& top, const fs::path& folder, const Environment& environment) {
    const auto value_of = [&](const char* name) {
        return environment.contains(name) ? fs::path(environment.at(name)) : fs::path();
    };
    const auto is_outside = [&](const fs::path& target) {
        return !lies_in((folder / target).lexically_normal(), top.parent_path());
    };
    for (const char* name : {cargo_target_variable, "CARGO_BUILD_TARGET_DIR"}) {
        if (!value_of(name).empty()) return is_outside(value_of(name));
    }
    static const Regex setting(R"x(^\s*(?:build\.)?target-dir\s*=\s*["']([^"']*))x");
    // Cargo reads the config of each folder above it, and then its own.
    std::vector<fs::path> homes;
    for (fs::path above = folder; above.has_relative_path(); above = above.parent_path())
        homes.push_back(above / ".cargo");
    homes.push_back(value_of("CARGO_HOME").empty() ? value_of("HOME") / ".cargo" : value_of("CARGO_HOME"));
    for (const fs::path& home : homes) {
        for (const fs::path& config : {home / "config", home / "config.toml"}) {
            if (access(config.c_str(), R_OK) != 0) continue;
            const std::string text = read_file(config);
            if (const Regex::Groups found = setting.find(text); !found.empty())
                return is_outside(home.parent_path() / found[1]);
        }
    }
    return false;
}

}  // namespace regress::build
