// The files that a command line names.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "util/fs.hpp"

namespace regress::shell {

inline constexpr const char* root_variable = "REGRESS_ROOT";

// The files and folders in `root` that the line names, by $REGRESS_ROOT or by their full path.
// One that it sends output to does not count.
std::set<fs::path> paths_named(std::string_view line, const fs::path& root);

// The words of the line that could name a file or a program.
std::set<std::string> words_named(std::string_view line);

// The paths that match a shell's pattern, in which ** stands for any number of folders.
std::set<fs::path> paths_matching(const fs::path& folder, const std::string& pattern);

}  // namespace regress::shell
