// What can be told of a command's program from outside.
#pragma once

#include <cstdint>
#include <set>

#include "process/command.hpp"

namespace regress::baseline {

// Under this word a baseline keeps the regress that ran its variants.
inline constexpr const char* variants_program = "regress";

// The shared libraries that the command's program would load.
std::set<fs::path> libraries_of(const process::Command& command);

// The files that the command's words name.
std::set<fs::path> files_named(const process::Command& command);

// Whether the file, or the link to it, was written, moved or made after that many nanoseconds since 1970.
bool changed_since(const fs::path& file, std::int64_t moment);

}  // namespace regress::baseline
