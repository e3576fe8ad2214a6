// The files with which a program of this machine runs on another.
#pragma once

#include <map>
#include <string>

#include "util/fs.hpp"

namespace regress::elsewhere {

// The bytes of each file, by its path in the copy. All may be run, and none minds newlines at its end.
using Bundle = std::map<std::string, std::string>;

inline constexpr const char* program_in_copy = "bin/regress";
inline constexpr const char* loader_in_copy = "lib/regress/ld.so";

// A regress, laid out as an installed one is.
struct ProgramCopy {
    explicit ProgramCopy(const fs::path& program);

    // For a machine whose own C and C++ libraries will do.
    [[nodiscard]] Bundle light() const;

    // The loader and those libraries.
    [[nodiscard]] Bundle foundation() const;

    // Both, to lie in that folder of any Linux of this architecture.
    [[nodiscard]] Bundle whole(const fs::path& folder) const;

    // Equal for equal files.
    [[nodiscard]] std::string id() const;

    std::map<std::string, fs::path> own_files;  // where each lies here
    std::map<std::string, fs::path> foundation_files;
};

// This machine's git, with its libraries, and bin/git to start it.
struct GitCopy {
    GitCopy();

    [[nodiscard]] Bundle whole() const;
    [[nodiscard]] std::string id() const;

    fs::path program;  // empty if there is no git
    std::pair<int, int> version;
};

}  // namespace regress::elsewhere
