#pragma once

#include <string>
#include <vector>

#include "git/repository.hpp"

namespace regress::git {

// The user's files as they are now. In git, those that it would see: uncommitted changes and new files,
// but not ignored ones.
class WorkingTree {
public:
    // Nothing in `except` counts. Refuses a folder outside git that is too large to be a single project.
    WorkingTree(fs::path root, const fs::path& except);

    // Equal for equal files. With nothing uncommitted, equal to that of the commit too.
    [[nodiscard]] std::string content() const;

    // The same for the files in one folder.
    [[nodiscard]] std::string content_in(const fs::path& folder) const;

    [[nodiscard]] const std::vector<fs::path>& paths() const { return paths_; }

    // Those that HEAD does not hold as they are. Outside git, all.
    [[nodiscard]] std::vector<fs::path> own_files() const;

    // With their dates, by which a build tool tells what is stale among them.
    void copy_to(const fs::path& to) const;

private:
    void list_repository(const Repository& repository, const fs::path& except);
    void list_folder(const fs::path& except);
    [[nodiscard]] bool is_as_committed() const;

    fs::path root_;
    std::vector<Repository> repositories_;  // the project, then those within it
    std::vector<fs::path> paths_;           // absolute
};

}  // namespace regress::git
