// A report that is pasted elsewhere should hold nothing that is private, or of no use there.
#pragma once

#include "results/document.hpp"

namespace regress::report {

// Without its authors' e-mail addresses and its kept builds. The patch is to be saved as revert.patch.
BisectReport for_sharing(BisectReport report);

// A file in a checkout is named from the project's top, and any other in the cache from $CACHE.
std::string without_cache_paths(std::string text);

}  // namespace regress::report
