#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "git/repository.hpp"

namespace regress {

// The user's files as they are now. In git, those that it would see: uncommitted changes and new files,
// but not ignored ones.
class WorkingTree {
public:
    // Nothing in `except` counts. Refuses a folder outside git that is too large to be a single project.
    WorkingTree(std::filesystem::path root, const std::filesystem::path& except);

    // Equal for equal files. With nothing uncommitted, equal to that of the commit too.
    [[nodiscard]] std::string content() const;

    // The same for the files in one folder.
    [[nodiscard]] std::string content_in(const std::filesystem::path& folder) const;

    void copy_to(const std::filesystem::path& to) const;

private:
    void list_repository(const Repository& repository, const std::filesystem::path& except);
    void list_folder(const std::filesystem::path& except);
    [[nodiscard]] bool is_as_committed() const;

    std::filesystem::path root_;
    std::vector<Repository> repositories_;      // the project, then those within it
    std::vector<std::filesystem::path> paths_;  // absolute
};

}  // namespace regress
