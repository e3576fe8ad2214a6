// The `git` program, for what libgit2 does not know: partial clones, filters such as LFS, and pathspecs.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "process/command.hpp"

namespace regress::git {

struct GitPlace {
    fs::path git_folder;
    fs::path tree;
    fs::path folder;  // where git starts, if not at the top of the tree
    fs::path index;   // if not the repository's own
    fs::path input;   // a file for git's standard input
    Environment variables;
    std::set<int> accepted_exits;  // besides 0
};

// Gives git's output. Hooks do not run. Throws TransientFailure, which says what git was asked to do, or
// DiskFull.
std::string run_git(const GitPlace& place, const std::vector<std::string>& arguments, std::string_view what);

// The same, cut at each `end`.
std::vector<std::string> git_list(const GitPlace& place, const std::vector<std::string>& arguments, char end,
                                  std::string_view what);

// A file for git to read. Not made to last through a power cut, unlike what the store writes.
void write_plainly(const fs::path& path, std::string_view text);

// Without the variables by which a git hook or alias would point git at the user's repository.
Environment without_git_location(Environment environment);

// Whether a program's output tells of a full disk.
bool tells_of_full_disk(std::string_view output);

}  // namespace regress::git
