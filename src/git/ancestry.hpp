#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "git/repository.hpp"

namespace regress::git {

// Two commits and their ancestors, back to where all their lines have met. Each has a number, parents first.
// It is walked by hand, because libgit2's own walk fails at the edge of a shallow clone.
class Ancestry {
public:
    using Id = std::array<unsigned char, 32>;  // SHA-1 fills only the start

    Ancestry(const Repository& repository, const std::string& one, const std::string& other);

    // The parents of each commit, as far as they are here. Can be taken once.
    std::vector<std::vector<std::size_t>> take_parents() { return std::move(parents_); }

    [[nodiscard]] std::string id_of(std::size_t number) const;
    [[nodiscard]] std::optional<std::size_t> number_of(const std::string& id) const;

    // Whether a commit that only one of the two holds has a parent that the clone lacks.
    [[nodiscard]] bool is_cut_short() const { return is_cut_short_; }

private:
    std::size_t id_digits_;
    std::vector<Id> ids_;
    std::vector<std::vector<std::size_t>> parents_;
    std::map<Id, std::size_t> numbers_;
    bool is_cut_short_ = false;
};

}  // namespace regress::git
