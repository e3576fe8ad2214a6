// Repositories of ours that copy another. Both throw TransientFailure.
#pragma once

#include <string>

#include "util/fs.hpp"

namespace regress::git {

// Makes the folder. The URL is not kept, since it may hold a password.
void clone_bare(const std::string& url, const fs::path& folder);
void fetch_into_bare(const std::string& url, const fs::path& folder);

}  // namespace regress::git
