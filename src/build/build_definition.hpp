#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>
#include "util/fs.hpp"

namespace regress::build {

// Build tools notice a changed source, but not every change to how it is built.

struct ChangedFile {
    fs::path name;  // from the top of the tree
    std::string before;
    std::string after;
};

// Whether a change to this file could go unnoticed. `words` are those of the build command.
bool may_define_build(const fs::path& name, const std::set<std::string>& words);

// What must be removed from a tree that has been built in, so that the next build follows these changes. That
// is the tree itself if only a clean build will do.
std::vector<fs::path> outdated_by(const std::vector<ChangedFile>& changes, const fs::path& tree);

}  // namespace regress::build
