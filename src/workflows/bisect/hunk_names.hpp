#pragma once

#include <array>
#include <map>
#include <string>
#include <unordered_set>
#include <vector>

#include "git/changes.hpp"
#include "search/needs.hpp"

namespace regress::bisect {

// What each hunk declares and uses, and from that a guess at which hunks need which.
class HunkNames {
public:
    struct Mention {
        bool is_declared = false;
        std::size_t end_of_scope = 0;  // a byte of its file
    };

    // A call or a function also counts under its name with the number of its arguments, as "name/2".
    using Mentions = std::map<std::string, Mention>;

    explicit HunkNames(const git::Changes& changes);

    [[nodiscard]] std::vector<search::Need> needs() const;

    // Those that change only comments, spaces or a document.
    [[nodiscard]] const search::MemberSet& idle() const { return idle_; }

    // What a hunk has to do with a name. An old name is in both versions of the hunk's file.
    enum class Role : std::uint8_t { uses_old, uses, declares };

    // The hunks that have the name in their old lines or their new ones.
    [[nodiscard]] std::map<std::size_t, Role> mentioning(const std::string& name) const;

private:
    // The older side of the hunks, or the newer.
    struct Side {
        std::vector<Mentions> mentions;                             // by hunk
        std::vector<std::size_t> first_bytes;                       // by hunk
        std::map<std::string, std::vector<std::size_t>> hunks;      // by name
        std::map<std::string, std::vector<std::size_t>> declarers;  // by name: those whose other side is none
        std::vector<std::unordered_set<std::string>> names;         // by file, also outside the hunks
    };

    void read_file(std::size_t file, std::size_t first_hunk, std::size_t end);
    [[nodiscard]] std::vector<search::Need> uses_in(const Side& side, const Side& other) const;
    [[nodiscard]] std::vector<std::size_t> declarers_for(std::size_t hunk, const std::string& name,
                                                         const Side& side, const Side& other) const;

    const git::Changes* changes_;
    std::array<Side, 2> sides_;
    std::vector<search::Need> brackets_;
    search::MemberSet idle_;
};

}  // namespace regress::bisect
