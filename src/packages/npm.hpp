#pragma once

#include "packages/package.hpp"

namespace regress::packages {

// The project and its workspaces are left out. Throws FileError.
PackageSet read_npm_lock(const std::string& text, const fs::path& file, const fs::path& home);

}  // namespace regress::packages
