#include "search/needs.hpp"

namespace regress::search {
namespace {

// Depth first, without recursion: a chain may be as long as a diff.
std::vector<std::size_t> walk(const std::map<std::size_t, MemberSet>& edges, std::size_t start,
                              const MemberSet& whole, MemberSet& seen) {
    std::vector<std::size_t> finished;
    std::vector<std::pair<std::size_t, bool>> stack{{start, false}};
    while (!stack.empty()) {
        const auto [member, is_finished] = stack.back();
        stack.pop_back();
        if (is_finished) finished.push_back(member);
        if (is_finished || !whole.contains(member) || !seen.insert(member).second) continue;
        stack.emplace_back(member, true);
        if (!edges.contains(member)) continue;
        for (const std::size_t next : edges.at(member)) stack.emplace_back(next, false);
    }
    return finished;
}

}  // namespace

MemberSet without(MemberSet set, const MemberSet& others) {
    for (const std::size_t member : others) set.erase(member);
    return set;
}

bool Needs::add(const std::vector<Need>& needs) {
    bool is_new = false;
    for (const auto& [member, needed] : needs) {
        is_new = needed_by_[member].insert(needed).second || is_new;
        users_of_[needed].insert(member);
    }
    return is_new;
}

std::vector<std::size_t> Needs::take(std::size_t member, const MemberSet& whole, MemberSet& taken) const {
    return walk(needed_by_, member, whole, taken);
}

MemberSet Needs::with_needed(const MemberSet& members, const MemberSet& whole) const {
    MemberSet all;
    for (const std::size_t member : members) walk(needed_by_, member, whole, all);
    return all;
}

MemberSet Needs::with_users(const MemberSet& members, const MemberSet& whole) const {
    MemberSet all;
    for (const std::size_t member : members) walk(users_of_, member, whole, all);
    return all;
}

}  // namespace regress::search
