#pragma once

#include <optional>
#include <string>
#include <vector>

#include "git/checkout.hpp"
#include "git/working_tree.hpp"
#include "plan/sides.hpp"
#include "results/note.hpp"

namespace regress::build {

// The files of a side: its commit's, or the working tree's. What goes wrong with them is a TransientFailure.
class Sources {
public:
    Sources(const plan::Side& side, const fs::path& root);

    // Equal for equal files.
    [[nodiscard]] std::string content() const;

    void copy_to(const fs::path& tree) const;

    // What a copy of them lacks.
    [[nodiscard]] std::vector<Note> gaps_in(const fs::path& tree) const;

private:
    [[noreturn]] void blame_checkout(const std::exception& error) const;

    const plan::Side* side_;
    std::vector<git::Part> parts_;
    std::optional<git::WorkingTree> working_tree_;
};

}  // namespace regress::build
