#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/report.hpp"

struct git_repository;

namespace regress {

// The top of the git working tree that holds this folder.
std::optional<std::filesystem::path> find_working_tree(const std::filesystem::path& folder);

// Reads a repository's history. It writes nothing. Commits are given by their full ids.
class Repository {
public:
    // Throws UsageError with the reason if it cannot be opened.
    explicit Repository(const std::filesystem::path& root);

    [[nodiscard]] const std::filesystem::path& root() const { return root_; }

    // Where the objects and refs live: for a linked worktree, in the main one.
    [[nodiscard]] std::filesystem::path common_folder() const;

    [[nodiscard]] std::optional<Commit> find(const std::string& revision) const;

    // The same, but an unknown revision is a UsageError that names `place` and the nearest names.
    [[nodiscard]] Commit resolve(const std::string& revision, std::string_view place) const;

    // `good`, then the commits on the first-parent line of `bad` that descend from it, oldest first.
    // Throws UsageError if there are none.
    [[nodiscard]] std::vector<std::string> first_parent_line(const std::string& good,
                                                             const std::string& bad) const;

    [[nodiscard]] std::optional<std::string> first_parent(const std::string& commit) const;

    // The object that each tag names, by the tag's full ref.
    [[nodiscard]] std::map<std::string, std::string> tags() const;

    // The commit of each submodule, by its path.
    [[nodiscard]] std::map<std::string, std::string> submodules(const std::string& commit) const;

private:
    [[nodiscard]] std::vector<std::string> ref_names() const;
    [[nodiscard]] bool descends(const std::string& commit, const std::string& ancestor) const;
    [[noreturn]] void reject_range(const std::string& good, const std::string& bad) const;

    std::filesystem::path root_;
    std::shared_ptr<git_repository> repository_;
};

}  // namespace regress
