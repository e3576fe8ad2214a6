#pragma once

#include "util/fs.hpp"

namespace regress::isolation {

// What a file is, as far as its name, its place and its first bytes tell.

bool is_machine_code(const fs::path& file);

// A program, a library, a script, or a part of a Python package.
bool is_code(const fs::path& file);

// A shell, an interpreter, a build tool or a part of the system: it runs the user's code, and is not it.
bool is_tool(const fs::path& program);

bool is_of_the_system(const fs::path& file);

// Whether it lies where package managers and tools keep what they fetch or cache.
bool is_of_a_dependency(const fs::path& file);

// The source of a compiled Python module. Any other file is its own source.
fs::path source_of(const fs::path& file);

}  // namespace regress::isolation
