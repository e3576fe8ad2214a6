// The files that --artifact names, on their way from a build to the cache, and from there to a run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "util/fs.hpp"

namespace regress::build {

// Copies what the patterns match in `folder` to the same place under `to` that it has under `tree`. Links are
// followed, so that none leads back into the build. Gives the first pattern that matches nothing, if any.
std::optional<std::string> keep_artifacts(const std::vector<std::string>& patterns, const fs::path& tree,
                                          const fs::path& folder, const fs::path& to);

// Lays kept files over a checkout. Gives the folders there that hold shared libraries.
std::vector<fs::path> place_artifacts(const fs::path& kept, const fs::path& tree);

}  // namespace regress::build
