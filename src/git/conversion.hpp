// What, beside a commit's own files, decides how they are checked out.
#pragma once

#include <string>

#include "util/fs.hpp"

namespace regress::git {

// core.attributesFile, or its default. It need not exist.
fs::path own_attributes_file(const fs::path& tree);

// The filters, the line ends, and the attributes that no commit holds. Empty if there are none, or no
// repository.
const std::string& conversions_in(const fs::path& tree);

}  // namespace regress::git
