#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <variant>

#include "git/repository.hpp"

namespace regress::git {

// Git's own numbers.
enum class FileMode : std::uint16_t { absent = 0, plain = 0100644, executable = 0100755, link = 0120000 };

// A larger file is not cut into lines, and is read only by what cannot do without.
inline constexpr std::size_t most_bytes_to_diff = 16U << 20U;

// A file's mode, and where to get its content. It is cheap to copy.
struct FileVersion {
    using Text = std::shared_ptr<const std::string>;

    // The user may go on editing, so its content is taken at once, unless it is very large.
    struct WorkingFile {
        fs::path path;
        Text content;
    };

    // A text or a repository has the content as git stores it, and a working file as it is to be checked out.
    using Source = std::variant<Text, Repository, WorkingFile>;

    [[nodiscard]] const WorkingFile* working_file() const { return std::get_if<WorkingFile>(&source); }

    static FileVersion of_text(FileMode mode, std::string content);

    // Of a link, its target. Both throw TransientFailure.
    [[nodiscard]] Text content() const;
    [[nodiscard]] std::size_t size() const;

    bool operator==(const FileVersion& other) const;

    FileMode mode = FileMode::absent;
    std::string id;  // git's name for the content: by its repository's hash, or else by SHA-1
    Source source;
};

// Files that replace those of a commit, by their paths from the top.
using Edits = std::map<std::string, FileVersion>;

// The names that the repository would have for these contents, whatever its hash.
std::vector<std::string> ids_in(const Repository& repository, const std::vector<FileVersion>& versions);

// Adds the contents to the objects of a repository of ours, and gives their names there.
std::vector<std::string> store_in(const GitPlace& place, const std::vector<FileVersion>& versions);

// One in the working tree, as it is there.
FileVersion version_at(const fs::path& file);

}  // namespace regress::git
