// What a Python environment holds, whoever installed it.
#pragma once

#include "packages/package.hpp"

namespace regress::packages {

// The interpreter behind this program, as a package whose build is its path.
Package interpreter_at(const std::string& program, const fs::path& folder);

// Those that conda installed are left out. One that came from a file or folder has its .dist-info as its
// record.
std::vector<Package> distributions_in(const fs::path& environment);

// The name by which a file is imported, from its path within site-packages. Empty if it is not.
std::string module_of(std::string_view path);

// Gives another environment the installed files of one that has such a record, since its source may be gone.
void copy_distribution(const Package& package, const fs::path& environment);

}  // namespace regress::packages
