#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "process/command.hpp"
#include "process/placeholders.hpp"
#include "settings/settings.hpp"

namespace regress {

inline constexpr const char* prefix_placeholder = "prefix";

// The top of the user's project: its git working tree, or else the folder itself.
std::filesystem::path project_root(const std::filesystem::path& folder);

// Where a side is built or run.
struct BuildTree {
    std::filesystem::path tree;
    std::filesystem::path folder;  // where commands start
    std::filesystem::path prefix;
    std::vector<std::filesystem::path> libraries;  // folders for the loader to try first
    std::string digest;                            // equal for sites that hold the same; empty if unknown
    double seconds = 0;                            // what it took to make, now or when it was cached
    bool is_passing = false;                       // another build may take its place
    std::size_t serial = 0;                        // differs once the side has been made again
};

// The settings' variables, with their placeholders filled.
Environment variables_for(const Settings& settings, const Placeholders& values);

// Those of runs alone.
Environment run_variables_for(const Settings& settings, const Placeholders& values);

// A build's command, and that of a run or its preparation.
Command command_at(const BuildTree& site, const std::string& line, Placeholders values,
                   const Settings& settings);
Command run_command_at(BuildTree site, const std::string& line, Placeholders values,
                       const Settings& settings);

}  // namespace regress
