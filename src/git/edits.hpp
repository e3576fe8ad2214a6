// Versions of files that no commit holds.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "git/checkout.hpp"

namespace regress::git {

// Writes the files as they are, without git's filters.
void apply_edits(const Edits& edits, const fs::path& top);
std::string digest_of(const Edits& edits);

// From `before` to `after` for each of those files, as `git apply` takes it.
std::string patch_between(const Edits& before, const Edits& after);

// `ours` with the change from `base` to `theirs`. Absent if they conflict.
std::optional<FileVersion> merged(const FileVersion& base, const FileVersion& ours,
                                  const FileVersion& theirs);

// A commit's file, which may lie in one of its submodules.
FileVersion version_in(const std::vector<Part>& parts, const std::string& path);

}  // namespace regress::git
