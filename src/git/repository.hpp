#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "git/git.hpp"
#include "results/report.hpp"
#include "util/errors.hpp"

namespace regress::git {

class Reader;

// The top of the git working tree that holds this folder.
std::optional<fs::path> find_working_tree(const fs::path& folder);

// The top of the user's project: its git working tree, or else the folder itself.
inline fs::path project_root(const fs::path& folder) {
    return find_working_tree(folder).value_or(folder);
}

// Reads a repository's history. It writes nothing. Commits are given by their full ids.
class Repository {
public:
    // Throws UsageError with the reason if it cannot be opened.
    explicit Repository(const fs::path& root);

    // The one that holds the folder. If there is none, the error names `place` as what needs it.
    static Repository holding(const fs::path& folder, const Place& place);

    // For what can do without: absent if the folder is in none, or in one that cannot be read.
    static std::optional<Repository> around(const fs::path& folder);

    // Without a working tree. Its root is the folder itself.
    static Repository bare(const fs::path& git_folder);

    [[nodiscard]] const fs::path& root() const;
    [[nodiscard]] GitPlace place() const;
    [[nodiscard]] const Reader& reader() const { return *reader_; }  // for this folder

    // Where the objects and refs live: for a linked worktree, in the main one.
    [[nodiscard]] fs::path common_folder() const;

    [[nodiscard]] std::optional<Commit> find(const std::string& revision) const;

    // The same, but an unknown revision is a UsageError that names `place` and the nearest names.
    [[nodiscard]] Commit resolve(const std::string& revision, const Place& place) const;

    [[nodiscard]] bool is_shallow() const;

    // The id of the commit's tree.
    [[nodiscard]] std::string tree_of(const std::string& commit) const;

    // A file's bytes at the commit. Absent if it has no such file. Throws TransientFailure.
    [[nodiscard]] std::optional<std::string> file_at(const std::string& commit, const fs::path& path) const;

    // The tracked files that differ from HEAD, from the top. What regress itself stores does not count.
    [[nodiscard]] std::vector<std::string> uncommitted_files() const;

    // When it was committed, in seconds since 1970.
    [[nodiscard]] std::int64_t time_of(const std::string& commit) const;

    // The commit of each submodule, by its path.
    [[nodiscard]] std::map<std::string, std::string> submodules(const std::string& commit) const;

private:
    explicit Repository(std::shared_ptr<const Reader> reader) : reader_(std::move(reader)) {}

    std::shared_ptr<const Reader> reader_;
};

}  // namespace regress::git
