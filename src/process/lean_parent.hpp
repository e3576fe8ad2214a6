// Linux counts the memory that a process held before exec towards its peak, so a child of ours would never
// seem smaller than we are. To measure memory, we start ourselves afresh and fork the command from there.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "util/fs.hpp"

namespace regress::process {

// The first argument that makes `regress` act as the lean parent.
inline constexpr std::string_view lean_parent_word = "internal-lean-parent";

// Where the lean parent writes the command's ExitInfo.
inline constexpr int exit_info_descriptor = 3;

// The words that run `program` under a lean parent.
std::vector<std::string> lean_parent_words(const fs::path& program, const std::vector<std::string>& words);

// The lean parent's `main`. Takes the arguments after `lean_parent_word`, null-terminated.
int run_as_lean_parent(char** arguments);

}  // namespace regress::process
