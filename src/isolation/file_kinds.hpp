#pragma once

#include "util/fs.hpp"

namespace regress::isolation {

// What a file is, as far as its name, its place and its first bytes tell.

bool is_plain_file(const fs::path& file);
bool have_same_bytes(const fs::path& a, const fs::path& b);
bool is_machine_code(const fs::path& file);

// As the entries of most caches are.
bool is_named_by_digest(const fs::path& path);

// A program, a library, a script, or a part of a Python package.
bool is_code(const fs::path& file);

// A shell, an interpreter, a build tool or a part of the system: it runs the user's code, and is not it.
bool is_tool(const fs::path& program);

bool is_of_the_system(const fs::path& file);

// Whether it lies where package managers keep what they fetch, and whether it lies there or in a cache.
bool is_of_a_package(const fs::path& file);
bool is_of_a_dependency(const fs::path& file);

// The source of a compiled Python module. Any other file is its own source.
fs::path source_of(const fs::path& file);

}  // namespace regress::isolation
