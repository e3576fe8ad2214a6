// Versions of files that no commit holds.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "git/checkout.hpp"

namespace regress::git {

// Git's own numbers.
enum class FileMode : std::uint16_t { absent = 0, plain = 0100644, executable = 0100755, link = 0120000 };

struct FileVersion {
    FileMode mode = FileMode::absent;
    std::string content;  // of a link, its target

    bool operator==(const FileVersion&) const = default;
};

// Files that replace those of a commit, by their paths from the top.
using Edits = std::map<std::string, FileVersion>;

void apply_edits(const Edits& edits, const fs::path& top);
std::string digest_of(const Edits& edits);

// From `before` to `after` for each of those files, as `git apply` takes it.
std::string patch_between(const Edits& before, const Edits& after);

// `ours` with the change from `base` to `theirs`. Absent if they conflict.
std::optional<FileVersion> merged(const FileVersion& base, const FileVersion& ours,
                                  const FileVersion& theirs);

// A commit's file, which may lie in one of its submodules.
FileVersion version_in(const std::vector<Part>& parts, const std::string& path);

// One in the working tree.
FileVersion version_at(const fs::path& file);

}  // namespace regress::git
