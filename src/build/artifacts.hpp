// The files that --artifact names, on their way from a build to the cache, and from there to a run.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace regress {

// Copies what the patterns match in `folder` to the same place under `to` that it has under `tree`. Links are
// followed, so that none leads back into the build. Gives the first pattern that matches nothing, if any.
std::optional<std::string> keep_artifacts(const std::vector<std::string>& patterns,
                                          const std::filesystem::path& tree,
                                          const std::filesystem::path& folder,
                                          const std::filesystem::path& to);

// Lays kept files over a checkout. Gives the folders there that hold shared libraries.
std::vector<std::filesystem::path> place_artifacts(const std::filesystem::path& kept,
                                                   const std::filesystem::path& tree);

}  // namespace regress
