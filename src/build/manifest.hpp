#pragma once

#include "util/fs.hpp"

namespace regress::build {

// A list of the files that a build left in a folder. Runs may write there too, and the next job must not
// inherit that.

void write_manifest(const fs::path& folder);
void remove_manifest(const fs::path& folder);

// Whether every listed file is as the build left it. A folder without a manifest is.
bool matches_manifest(const fs::path& folder);

// Removes what is not listed.
void remove_unlisted(const fs::path& folder);

}  // namespace regress::build
