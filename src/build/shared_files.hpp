// Installed packages are large and seldom differ, so their copies are hard links.
#pragma once

#include <vector>

#include "store/cache.hpp"

namespace regress::build {

// Makes each file in this folder of an entry one with an equal file at the same place in a recent entry.
void share_files(const fs::path& folder, const store::Cache& cache);

// Lays one folder's files over another's. Those of packages are linked if `may_link`, and all others are
// copied, since a build or a run may write into them. Dates are kept.
void lay_files_over(const fs::path& from, const fs::path& to, bool may_link);

}  // namespace regress::build
