// What a command reads from outside its checkout, as far as its text shows.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "process/command.hpp"

namespace regress::build {

inline constexpr const char* root_variable = "REGRESS_ROOT";

// The files and folders in `root` that the line names, by $REGRESS_ROOT or by their full path.
// One that it sends output to does not count.
std::set<fs::path> paths_named(std::string_view line, const fs::path& root);

// The words of the line that could name a file or a program.
std::set<std::string> words_named(std::string_view line);

// The digest of the compilers on PATH, the programs that the line names, the usual variables for compilers,
// and the variables that the line names. A program is known by its place, size and date.
std::string tools_of(std::string_view line, const Environment& environment);

// The digest of the variables, but for those that differ from one shell or CI job to the next and that no
// build should depend on. A Makefile or a build script can read any of the others.
std::string digest_of_environment(const Environment& environment);

// The paths that match a shell's pattern, in which ** stands for any number of folders.
std::set<fs::path> paths_matching(const fs::path& folder, const std::string& pattern);

}  // namespace regress::build
