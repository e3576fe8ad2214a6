// What differs between two versions of the project, cut into hunks that can be applied one by one.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "git/edits.hpp"
#include "results/report.hpp"

namespace regress::git {

struct ChangedFile {
    std::string old_path;
    std::string path;
    FileVersion before;
    FileVersion after;
    FileVersion::Text old_text;  // these two only if it is cut into hunks of lines
    FileVersion::Text new_text;
};

// Of the function that starts at this line of a file, counted from 1. 0 if the file is shorter.
std::size_t last_line_of_function(std::string_view text, std::size_t line);

class Changes {
public:
    using Selection = std::set<std::size_t>;  // of hunks, by their numbers

    // Lines count from 0.
    struct Lines {
        std::size_t start = 0;
        std::size_t count = 0;
        std::size_t first_byte = 0;  // these two only for a hunk of lines
        std::size_t end_byte = 0;
    };

    enum class Kind : std::uint8_t { lines, whole_file, name_and_mode };

    // Where a hunk lies.
    struct Piece {
        std::size_t file = 0;
        Kind kind = Kind::lines;
        Lines removed;
        Lines added;
    };

    Changes() = default;

    // Each throws TransientFailure. Submodules that both commits have are looked into.
    static Changes between(const std::vector<Part>& before, const std::vector<Part>& after);
    static Changes in_working_tree(const Repository& repository, const std::string& since);

    // A hunk is a run of changed lines. A file that is new, deleted, binary, generated or very large is one
    // hunk, and a new name or mode is another.
    [[nodiscard]] std::size_t size() const { return hunks_.size(); }
    [[nodiscard]] Hunk describe(std::size_t hunk) const;
    [[nodiscard]] const std::string& file_of(std::size_t hunk) const;

    // By file, and within a file from the top.
    [[nodiscard]] const std::vector<Piece>& pieces() const { return hunks_; }
    [[nodiscard]] const std::vector<ChangedFile>& files() const { return files_; }

    // A file that git does not track may be one such as .env, so no report quotes it.
    [[nodiscard]] bool is_tracked(const std::string& file) const { return !untracked_.contains(file); }

    // Those within the function that starts at this line of the newer file.
    [[nodiscard]] Selection within_function(const std::string& file, std::size_t line) const;

    // The older version with these hunks applied, for each file that any hunk touches.
    [[nodiscard]] Edits with(const Selection& selection) const;

    [[nodiscard]] std::vector<FileStat> diffstat() const;

private:
    explicit Changes(std::optional<Repository> repository) : repository_(std::move(repository)) {}

    void add(ChangedFile file);
    void find_bytes(std::size_t first_hunk);
    [[nodiscard]] FileVersion mix_of(const std::vector<const Piece*>& pieces) const;

    std::optional<Repository> repository_;
    std::vector<ChangedFile> files_;
    std::vector<Piece> hunks_;
    std::set<std::string> untracked_;
};

}  // namespace regress::git
