#pragma once

#include <optional>
#include <string>
#include <vector>

#include "build/recipe.hpp"
#include "git/checkout.hpp"
#include "git/working_tree.hpp"
#include "plan/sides.hpp"
#include "results/note.hpp"

namespace regress::build {

// The files of a side: its commit's, or the working tree's. What goes wrong with them is a TransientFailure.
class Sources {
public:
    // `more` are edits on top of the side's own.
    Sources(const plan::Side& side, const fs::path& root, git::Edits more = {});

    // Equal for equal files.
    [[nodiscard]] std::string content() const;

    // The commit that they are of, or were made from. Empty outside git.
    [[nodiscard]] std::string base() const;

    // Adds what sets them apart from that commit's.
    void describe(Recipe& recipe) const;

    void copy_to(const fs::path& tree) const;

    // What a copy of them lacks.
    [[nodiscard]] std::vector<Note> gaps_in(const fs::path& tree) const;

private:
    [[noreturn]] void blame_checkout(const std::exception& error) const;

    const plan::Side* side_;
    fs::path root_;
    git::Edits edits_;
    std::vector<fs::path> patches_;
    std::vector<git::Part> parts_;
    std::optional<git::WorkingTree> working_tree_;
};

}  // namespace regress::build
