// What --packages takes. Nothing is solved yet.
#pragma once

#include "packages/mix.hpp"

namespace regress::packages {

// A list, or an environment's folder. Throws UsageError.
SharedMix read_packages(const fs::path& path);

// By its name alone, whether a file of a project may be a list.
bool may_be_a_list(const fs::path& file);

// `home` is the folder that it would lie in. Throws UsageError.
SharedMix read_list(const fs::path& file, const FileReader& read, const fs::path& home);

// Whether one search can lead from the one to the other.
bool are_of_one_kind(const Mix& a, const Mix& b);

}  // namespace regress::packages
