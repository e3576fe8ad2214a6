#pragma once

#include <string>

#include "util/fs.hpp"

namespace regress::build {

// A list of the files that a build left in a folder. Runs may write there too, and the next job must not
// inherit that.

void write_manifest(const fs::path& folder);
void remove_manifest(const fs::path& folder);

// The first listed file that is not as the build left it. Empty if there is none, or no manifest.
std::string first_altered(const fs::path& folder);
inline bool matches_manifest(const fs::path& folder) {
    return first_altered(folder).empty();
}

// Removes what is not listed.
void remove_unlisted(const fs::path& folder);

}  // namespace regress::build
