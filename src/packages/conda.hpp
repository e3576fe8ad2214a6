#pragma once

#include "packages/package.hpp"

namespace regress::packages {

// Whether the text is what `conda list` prints with --explicit or --export.
bool is_conda_list(const std::string& text);

// Those of an exported list have no record, and are yet to be solved. Throws FileError.
PackageSet read_conda_list(const std::string& text, const fs::path& file, const fs::path& home);

}  // namespace regress::packages
