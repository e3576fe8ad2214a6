// Private checkouts of a commit. Each is a git repository of its own that borrows the user's objects, so
// `git describe` works in a build. The user's repository gains nothing but what a partial clone or LFS
// fetches.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "git/file_version.hpp"

namespace regress::git {

// A commit of the project or of one of its submodules.
struct Part {
    std::string path;  // empty for the project itself
    std::string commit;
    std::optional<Repository> repository;  // absent for a submodule that the user has not set up
    bool is_pinned = false;
};

// Commits by the path of their submodule, in place of those that the project records.
using Pins = std::map<std::string, std::string>;

// The commit, then its submodules and theirs. Throws TransientFailure if the user's copy of one lacks its
// commit.
std::vector<Part> parts_of(const Repository& repository, const std::string& commit, const Pins& pins = {});

// The part that holds a file, and the file's path in it.
std::pair<const Part*, std::string> find_in(const std::vector<Part>& parts, const std::string& path);

// Equal for parts that hold the same files.
std::string content_of(const std::vector<Part>& parts);

// Throws TransientFailure. A submodule without a repository is left empty. The edits come out as they would
// from a commit that had them.
void check_out(const std::vector<Part>& parts, const fs::path& to, const Edits& edits = {});

// Makes the folder a repository whose HEAD is this commit. It has no index yet.
void borrow_repository(const Repository& source, const std::string& head, const fs::path& tree);

}  // namespace regress::git
