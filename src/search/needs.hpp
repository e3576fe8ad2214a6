#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <vector>

namespace regress::search {

using MemberSet = std::set<std::size_t>;

MemberSet without(MemberSet set, const MemberSet& others);

// A set with `member` and without `needed` does not seem to work.
struct Need {
    std::size_t member = 0;
    std::size_t needed = 0;

    auto operator<=>(const Need&) const = default;
};

// Which members need which. Each question is about a set `whole` that is known to work, so a need that leads
// out of it is no real one.
class Needs {
public:
    // False if all were known.
    bool add(const std::vector<Need>& needs);

    // The members and all that they need, each after its needs as far as that can be. Those in `taken` are
    // left out, and it gains the others.
    std::vector<std::size_t> take(std::size_t member, const MemberSet& whole, MemberSet& taken) const;

    [[nodiscard]] MemberSet with_needed(const MemberSet& members, const MemberSet& whole) const;
    // With those that need them, directly or not.
    [[nodiscard]] MemberSet with_users(const MemberSet& members, const MemberSet& whole) const;

private:
    std::map<std::size_t, MemberSet> needed_by_;
    std::map<std::size_t, MemberSet> users_of_;
};

}  // namespace regress::search
