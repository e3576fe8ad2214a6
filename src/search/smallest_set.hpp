// From a set that has some effect to a subset of it that needs every member for that.
#pragma once

#include <cstdint>
#include <functional>

#include "search/needs.hpp"

namespace regress::search {

// A set that does not build says nothing of its members.
enum class SetOutcome : std::uint8_t { has_effect, has_none, unknown };

using SetTest = std::function<SetOutcome(const MemberSet&)>;

// All of these are guesses. Wrong ones cost tests.
struct SetHints {
    MemberSet likely;               // tried first
    std::vector<MemberSet> groups;  // of members that tend to belong together, such as a file's hunks
    MemberSet unlikely;             // tried last
    Needs needs;                    // a search adds what it learns

    // What a set whose outcome was unknown seems to lack of `whole`. Empty if that is not known.
    std::function<std::vector<Need>(const MemberSet& set, const MemberSet& whole)> explain =
        [](const MemberSet&, const MemberSet&) { return std::vector<Need>(); };
};

// `all` has the effect, and the empty set has none. No set is tested twice.
MemberSet smallest_set(const MemberSet& all, SetHints& hints, const SetTest& test);

// What is left of `whole` without the members and those that do not work without them, and its outcome. That
// is unknown if the hints lead to no such set.
std::pair<MemberSet, SetOutcome> working_rest(const MemberSet& whole, const MemberSet& members,
                                              SetHints& hints, const SetTest& test);

}  // namespace regress::search
