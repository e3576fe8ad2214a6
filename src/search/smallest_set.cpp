#include "search/smallest_set.hpp"

#include <algorithm>
#include <map>

#include "util/ranges.hpp"

namespace regress::search {
namespace {

class SetReducer {
public:
    SetReducer(MemberSet all, std::function<SetOutcome(const MemberSet&)> test)
        : current_(std::move(all)), test_(std::move(test)) {}

    [[nodiscard]] const MemberSet& current() const { return current_; }

    // Goes on with the members that are in `set`, if these have the effect.
    bool keep_only(const MemberSet& set) {
        MemberSet subset = without(current_, without(current_, set));
        if (subset.empty() || subset == current_ || outcome_of(subset) != SetOutcome::has_effect)
            return false;
        current_ = std::move(subset);
        return true;
    }

    // Zeller's ddmin, over units that are kept or dropped whole.
    void reduce(std::vector<MemberSet> units) {
        for (std::size_t count = 2;;) {
            std::erase_if(units, [&](const MemberSet& unit) { return without(unit, current_) == unit; });
            if (units.size() < 2) return;
            count = std::min(count, units.size());
            std::vector<MemberSet> parts(count);
            for (std::size_t unit = 0; unit < units.size(); ++unit)
                parts[unit * count / units.size()].insert(units[unit].begin(), units[unit].end());
            const auto drop = [&](const MemberSet& part) { return keep_only(without(current_, part)); };
            if (std::ranges::any_of(parts, std::bind_front(&SetReducer::keep_only, this))) {
                count = 2;
            } else if (std::ranges::any_of(parts, drop)) {
                count = std::max<std::size_t>(count - 1, 2);
            } else if (count == units.size()) {
                return;
            } else {
                count *= 2;
            }
        }
    }

    // Two members that need each other to build, such as a function's new name and its call, can only go
    // together.
    bool drop_a_pair() {
        constexpr std::size_t most_members = 8;
        std::vector<std::size_t> needed_to_build;
        for (const std::size_t member : current_) {
            if (current_.size() > 2 && outcome_of(without(current_, {member})) == SetOutcome::unknown)
                needed_to_build.push_back(member);
        }
        if (needed_to_build.size() > most_members) return false;
        for (const std::size_t first : needed_to_build) {
            for (const std::size_t second : needed_to_build) {
                if (first < second && keep_only(without(current_, {first, second}))) return true;
            }
        }
        return false;
    }

private:
    SetOutcome outcome_of(const MemberSet& set) {
        const auto known = outcomes_.find(set);
        return known != outcomes_.end() ? known->second : outcomes_[set] = test_(set);
    }

    MemberSet current_;
    std::function<SetOutcome(const MemberSet&)> test_;
    std::map<MemberSet, SetOutcome> outcomes_;
};

}  // namespace

MemberSet without(MemberSet set, const MemberSet& others) {
    for (const std::size_t member : others) set.erase(member);
    return set;
}

MemberSet smallest_set(const MemberSet& all, const SetHints& hints,
                       const std::function<SetOutcome(const MemberSet&)>& test) {
    SetReducer reducer(all, test);
    if (!reducer.keep_only(hints.likely)) {
        // The likely members may need others of their groups.
        MemberSet their_groups;
        for (const MemberSet& group : hints.groups) {
            if (without(group, hints.likely) != group) their_groups.insert(group.begin(), group.end());
        }
        reducer.keep_only(their_groups);
    }
    reducer.reduce(hints.groups);
    for (bool is_open = true; is_open; is_open = reducer.drop_a_pair())
        reducer.reduce(transformed(reducer.current(), [](std::size_t member) { return MemberSet{member}; }));
    return reducer.current();
}

}  // namespace regress::search
