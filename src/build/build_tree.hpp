#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "build/environments.hpp"
#include "isolation/footprint.hpp"
#include "process/command.hpp"
#include "settings/specs.hpp"
#include "shell/placeholders.hpp"

namespace regress::build {

inline constexpr const char* prefix_placeholder = "prefix";

// Where a side is built or run.
struct BuildTree : isolation::Checkout {
    fs::path links;                   // where its build's links are recorded, if they are
    fs::path kept;                    // where the cache keeps what was built, if it does
    std::vector<fs::path> libraries;  // folders for the loader to try first
    std::string digest;               // equal for trees that hold the same; empty if unknown
    double seconds = 0;               // what it took to make, now or when it was cached

    std::shared_ptr<const PackageEnvironment> packages;  // that its commands run in
    bool is_set_up = false;

    bool is_passing = false;  // another build may take its place
    std::size_t serial = 0;   // differs once the side has been made again
};

// The side's variables, with their placeholders filled.
Environment variables_for(const settings::SideSpec& side, const shell::Placeholders& values);

// Those of runs alone.
Environment run_variables_for(const settings::SideSpec& side, const shell::Placeholders& values);

// A build's command, and that of a run or its preparation.
process::Command command_at(const BuildTree& tree, const std::string& line, shell::Placeholders values,
                            const settings::SideSpec& side);
process::Command run_command_at(BuildTree tree, const std::string& line, shell::Placeholders values,
                                const settings::SideSpec& side);

}  // namespace regress::build
