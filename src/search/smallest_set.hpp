// Delta debugging: from a set that has some effect to a subset of it that needs every member for that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <vector>

namespace regress::search {

using MemberSet = std::set<std::size_t>;

// A set that does not build says nothing of its members.
enum class SetOutcome : std::uint8_t { has_effect, has_none, unknown };

struct SetHints {
    MemberSet likely;               // tried first
    std::vector<MemberSet> groups;  // of members that tend to need each other, such as a file's hunks
};

// `all` has the effect, and the empty set has none. No set is tested twice.
MemberSet smallest_set(const MemberSet& all, const SetHints& hints,
                       const std::function<SetOutcome(const MemberSet&)>& test);

MemberSet without(MemberSet set, const MemberSet& others);

}  // namespace regress::search
