// Private copies of a project. Each is a git repository of its own that borrows the user's objects, so
// `git describe` works in a build, and nothing is ever written to the user's repository.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "process/command.hpp"
#include "repo/repository.hpp"

namespace regress {

// Returns the submodules that it had to leave empty, because the user's own copies lack their commits.
std::vector<std::string> check_out(const Repository& repository, const std::string& commit,
                                   const std::filesystem::path& to);

// Copies what git would see: uncommitted changes and new files, but not ignored ones, nor `except`.
void copy_working_tree(const Repository& repository, const std::filesystem::path& to,
                       const std::filesystem::path& except);

// For a folder outside git. Refuses one so large that it is unlikely to be a single project.
void copy_folder(const std::filesystem::path& from, const std::filesystem::path& to,
                 const std::filesystem::path& except);

// Without the variables by which a git hook or alias would point git at the user's repository.
Environment without_git_location(Environment environment);

}  // namespace regress
