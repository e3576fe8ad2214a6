#pragma once

#include <string>
#include <vector>

#include "util/environment.hpp"
#include "util/fs.hpp"

namespace regress::process {

struct Command {
    std::vector<std::string> words;  // the program, then its arguments
    fs::path folder;                 // absolute
    Environment environment;

    bool operator==(const Command&) const = default;
};

// The file that the first word names, by the command's own folder and PATH. Empty if there is none.
fs::path find_program(const Command& command);

// The file that this process runs, even if it has been replaced since.
inline constexpr const char* own_program = "/proc/self/exe";

// Where an installed regress has its modules, and one from the tarball its libraries.
fs::path own_libraries();

// One of our files in share/regress.
fs::path shared_file(const fs::path& name);

}  // namespace regress::process
