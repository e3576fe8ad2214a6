#include "search/smallest_set.hpp"

#include <algorithm>
#include <optional>
#include <ranges>

#include "util/ranges.hpp"

namespace regress::search {
namespace {

// Failures in a row, after which what they seem to tell is no longer believed.
constexpr std::size_t most_failed_sets = 8;

MemberSet united(MemberSet set, const MemberSet& more) {
    set.insert(more.begin(), more.end());
    return set;
}

MemberSet shared_by(const MemberSet& set, const MemberSet& other) {
    return without(set, without(set, other));
}

// Sets that grow step by step from a base, each with all that its members need.
struct Ladder {
    MemberSet base;
    std::vector<std::vector<std::size_t>> steps;
    std::vector<std::size_t> hinted;  // the heights at which the members of a hint end
    std::size_t plausible = 0;        // above this height all are unlikely

    [[nodiscard]] MemberSet up_to(std::size_t height) const {
        MemberSet set = base;
        for (std::size_t step = 0; step < height; ++step) set.insert(steps[step].begin(), steps[step].end());
        return set;
    }

    // The lowest height whose set has a member that this one lacks.
    [[nodiscard]] std::size_t first_beyond(const MemberSet& set) const {
        if (!std::ranges::includes(set, base)) return 0;
        const auto is_in = [&](std::size_t member) { return set.contains(member); };
        const auto is_within = [&](const auto& step) { return std::ranges::all_of(step, is_in); };
        return std::ranges::find_if_not(steps, is_within) - steps.begin() + 1;
    }
};

class SetReducer {
public:
    SetReducer(MemberSet all, SetHints& hints, const SetTest& test)
        : current_(std::move(all)), hints_(&hints), test_(&test) {
        for (std::size_t group = 0; group < hints.groups.size(); ++group) {
            for (const std::size_t member : hints.groups[group]) group_of_[member] = group;
        }
    }

    MemberSet run() {
        if (bisect()) {
            trim();
            return current_;
        }
        reduce(hints_->groups);
        for (bool is_open = true; is_open; is_open = drop_a_pair())
            reduce(transformed(current_, [](std::size_t member) { return MemberSet{member}; }));
        return current_;
    }

private:
    // Kalhauge and Palsberg's binary reduction: the step at which the effect appears joins the base, until
    // that has the effect alone. False if sets that do not work hid such a step.
    bool bisect() {
        MemberSet base;
        bool is_exact = true;
        std::size_t failures = 0;
        for (;;) {
            const Ladder ladder = ladder_from(base);
            const std::size_t top = ladder.steps.size();
            if (top == 0) return is_exact;
            std::size_t low = base.empty() ? 1 : 0;
            for (const auto& [set, outcome] : outcomes_) {
                if (outcome == SetOutcome::has_none)
                    low = std::max(low, std::min(ladder.first_beyond(set), top));
            }
            const std::optional<MemberSet> next =
                low < top && failures < most_failed_sets ? next_to_try(ladder, low) : std::nullopt;
            if (!next) {
                is_exact = is_exact && low == top;
                base = united(base, without(current_, ladder.up_to(std::max<std::size_t>(low, 1) - 1)));
                failures = 0;
            } else if (keep_only(*next) || outcome_of(*next) == SetOutcome::has_none) {
                failures = 0;
            } else {
                failures += hints_->needs.add(hints_->explain(*next, current_)) ? 1 : 2;
            }
        }
    }

    [[nodiscard]] Ladder ladder_from(const MemberSet& base) const {
        const Needs& needs = hints_->needs;
        Ladder ladder{needs.with_needed(base, current_)};
        MemberSet listed = ladder.base;
        MemberSet taken = ladder.base;
        const auto climb = [&](const MemberSet& members) {
            for (const std::size_t member : members) {
                for (const std::size_t each : needs.take(member, current_, listed)) {
                    if (!taken.contains(each)) ladder.steps.push_back(needs.take(each, current_, taken));
                }
            }
            return ladder.steps.size();
        };
        // What is slow may be new, and then the cause is its use.
        const MemberSet likely = without(hints_->likely, hints_->unlikely);
        ladder.hinted = {climb(likely), climb(needs.with_users(likely, current_))};
        ladder.plausible = climb(without(current_, hints_->unlikely));
        climb(current_);
        return ladder;
    }

    // The effect appears at a height from `low` to the top.
    [[nodiscard]] std::optional<MemberSet> next_to_try(const Ladder& ladder, std::size_t low) const {
        const std::size_t top = ladder.steps.size();
        const auto group_at = [&](std::size_t height) { return group_of(ladder.steps[height - 1].back()); };
        std::vector<MemberSet> sets;
        const auto offer = [&](std::size_t height) {
            if (height >= low && height < top) sets.push_back(ladder.up_to(height));
        };
        offer(0);
        for (const std::size_t height : ladder.hinted) offer(height);

        const std::size_t high = ladder.plausible >= low ? std::min(top, ladder.plausible + 1) : top;
        const std::size_t middle = (low + high - 1) / 2;
        std::vector<std::size_t> ends_of_groups;
        for (std::size_t height = std::max<std::size_t>(low, 1); height < high; ++height) {
            if (group_at(height) != group_at(height + 1)) ends_of_groups.push_back(height);
        }
        if (!ends_of_groups.empty()) {
            offer(std::ranges::min(ends_of_groups, {}, [&](std::size_t height) {
                return std::max(height, middle) - std::min(height, middle);
            }));
        } else if (const auto group = group_at(high); group && ladder.base.empty()) {
            sets.push_back(hints_->needs.with_needed(hints_->groups[*group], current_));
        }
        // The others are for when the middle does not work.
        constexpr std::size_t parts = 8;
        for (const std::size_t part : {4, 2, 6, 1, 7, 3, 5, 0}) offer(low + (high - 1 - low) * part / parts);
        offer(high - 1);
        const auto untried = std::ranges::find_if(sets, [&](const MemberSet& set) {
            return set != current_ && !outcomes_.contains(set) && !is_harmless(set);
        });
        return untried != sets.end() ? std::optional(*untried) : std::nullopt;
    }

    // The needs were only guessed, so each member must show that it cannot go.
    void trim() {
        std::vector<std::size_t> order;
        MemberSet listed;
        for (const std::size_t member : current_) append(order, hints_->needs.take(member, current_, listed));
        MemberSet staying;
        for (const std::size_t member : std::views::reverse(order)) {
            if (current_.contains(member) && !drop_with_users(member, staying)) staying.insert(member);
        }
    }

    bool drop_with_users(std::size_t member, const MemberSet& staying) {
        MemberSet rest = without(current_, {member});
        for (std::size_t tries = 0; tries < most_failed_sets && !is_harmless(rest); ++tries) {
            if (keep_only(rest)) return true;
            if (outcome_of(rest) == SetOutcome::has_none) return false;
            const std::vector<Need> needs = hints_->explain(rest, current_);
            hints_->needs.add(needs);
            if (needs.empty()) return false;
            for (const Need& need : needs) {
                if (staying.contains(need.member)) return false;
                rest.erase(need.member);
            }
        }
        return false;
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
            const auto known = outcomes_.find(without(current_, {member}));
            if (known != outcomes_.end() && known->second == SetOutcome::unknown)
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

    // Goes on with the members that are in `set`, if these have the effect.
    bool keep_only(const MemberSet& set) {
        MemberSet subset = shared_by(current_, set);
        if (subset == current_ || is_harmless(subset) || outcome_of(subset) != SetOutcome::has_effect)
            return false;
        current_ = std::move(subset);
        return true;
    }

    // A part of a set without the effect is taken to have none.
    [[nodiscard]] bool is_harmless(const MemberSet& set) const {
        return set.empty() || std::ranges::any_of(outcomes_, [&](const auto& known) {
                   return known.second == SetOutcome::has_none && std::ranges::includes(known.first, set);
               });
    }

    SetOutcome outcome_of(const MemberSet& set) {
        const auto known = outcomes_.find(set);
        return known != outcomes_.end() ? known->second : outcomes_[set] = (*test_)(set);
    }

    [[nodiscard]] std::optional<std::size_t> group_of(std::size_t member) const {
        const auto found = group_of_.find(member);
        return found != group_of_.end() ? std::optional(found->second) : std::nullopt;
    }

    MemberSet current_;
    SetHints* hints_;
    const SetTest* test_;
    std::map<std::size_t, std::size_t> group_of_;
    std::map<MemberSet, SetOutcome> outcomes_;
};

}  // namespace

MemberSet smallest_set(const MemberSet& all, SetHints& hints, const SetTest& test) {
    return SetReducer(all, hints, test).run();
}

std::pair<MemberSet, SetOutcome> working_rest(const MemberSet& whole, const MemberSet& members,
                                              SetHints& hints, const SetTest& test) {
    // The guesses come second, so that no wrong one takes a member from a rest that works.
    MemberSet rest = without(whole, members);
    for (std::size_t tries = 0; tries < most_failed_sets; ++tries) {
        if (const SetOutcome outcome = test(rest); outcome != SetOutcome::unknown) return {rest, outcome};
        hints.needs.add(hints.explain(rest, whole));
        MemberSet fewer = without(whole, hints.needs.with_users(members, whole));
        if (fewer == rest) break;
        rest = std::move(fewer);
    }
    return {rest, SetOutcome::unknown};
}

}  // namespace regress::search
