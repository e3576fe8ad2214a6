#include "search/smallest_set.hpp"

#include <algorithm>

#include "stats/random.hpp"
#include "tests/support/catch.hpp"

using namespace regress;
using search::MemberSet;
using search::SetOutcome;

namespace {

struct HiddenSet {
    MemberSet causes;                                        // all of them together have the effect
    std::vector<std::pair<std::size_t, std::size_t>> needs;  // the first does not build without the second
    std::size_t tests = 0;
    std::vector<search::Need> guesses;
    std::function<std::vector<search::Need>(const MemberSet&, const MemberSet&)> explain =
        search::SetHints().explain;
    std::set<MemberSet> tried;

    [[nodiscard]] std::vector<search::Need> unmet_in(const MemberSet& set) const {
        std::vector<search::Need> unmet;
        for (const auto& [member, needed] : needs) {
            if (set.contains(member) && !set.contains(needed)) unmet.push_back({member, needed});
        }
        return unmet;
    }

    [[nodiscard]] SetOutcome outcome_of(const MemberSet& set) const {
        if (!unmet_in(set).empty()) return SetOutcome::unknown;
        return std::ranges::includes(set, causes) ? SetOutcome::has_effect : SetOutcome::has_none;
    }

    [[nodiscard]] MemberSet causes_and_their_needs() const {
        MemberSet set = causes;
        while (!unmet_in(set).empty()) set.insert(unmet_in(set).front().needed);
        return set;
    }

    // As a compiler that stops at its first error.
    void tell_first_unmet() {
        explain = [this](const MemberSet& set, const MemberSet&) {
            return std::vector{unmet_in(set).front()};
        };
    }

    MemberSet find(const MemberSet& likely = {}) {
        MemberSet all;
        std::vector<MemberSet> groups(6);
        for (std::size_t member = 0; member < 24; ++member) {
            all.insert(member);
            groups[member / 4].insert(member);
        }
        search::SetHints hints{.likely = likely, .groups = groups, .explain = explain};
        hints.needs.add(guesses);
        return search::smallest_set(all, hints, [&](const MemberSet& set) {
            ++tests;
            REQUIRE(tried.insert(set).second);
            return outcome_of(set);
        });
    }
};

HiddenSet with_random_needs(stats::Random& random) {
    HiddenSet hidden{{random.below(24)}};
    if (random.coin()) hidden.causes.insert(random.below(24));
    for (int need = 0; need < 14; ++need) {
        const auto [member, needed] = hidden.needs.emplace_back(random.below(24), random.below(24));
        if (need % 5 == 0) hidden.needs.emplace_back(needed, member);
    }
    return hidden;
}

}  // namespace

TEST_CASE("delta debugging finds the members that only have an effect together, whatever the hint") {
    stats::Random random(1);
    for (int trial = 0; trial < 200; ++trial) {
        HiddenSet hidden;
        for (int cause = 0; cause <= trial % 3; ++cause) hidden.causes.insert(random.below(24));
        REQUIRE(hidden.find({random.below(24)}) == hidden.causes);
    }
}

TEST_CASE("one member takes few tests, and with the right hint only one") {
    for (std::size_t cause = 0; cause < 24; ++cause) {
        HiddenSet blind{{cause}};
        blind.find();
        CHECK(blind.tests <= 10);
        HiddenSet hinted{{cause}};
        hinted.find({cause});
        CHECK(hinted.tests == 1);
    }
}

TEST_CASE("a set keeps what it needs to build and drops harmless members that need each other") {
    stats::Random random(1);
    for (int trial = 0; trial < 200; ++trial) {
        const std::size_t cause = random.below(6) * 4;
        const std::size_t needed = random.below(6) * 4 + 1;
        const std::size_t first = random.below(6) * 4 + 2;
        const std::size_t second = random.below(6) * 4 + 3;
        HiddenSet hidden{{cause}, {{cause, needed}, {first, second}, {second, first}}};
        REQUIRE(hidden.find() == MemberSet{cause, needed});
    }
}

TEST_CASE("with errors that tell what a set lacks, the result is exact whatever was guessed") {
    stats::Random random(1);
    constexpr std::size_t trials = 300;
    std::size_t tests = 0;
    for (std::size_t trial = 0; trial < trials; ++trial) {
        HiddenSet hidden = with_random_needs(random);
        for (const auto& [member, needed] : hidden.needs) {
            if (random.below(4) > 0) hidden.guesses.push_back({member, needed});
        }
        for (int wrong = 0; wrong < 3; ++wrong)
            hidden.guesses.push_back({random.below(24), random.below(24)});
        hidden.tell_first_unmet();
        INFO(trial);
        REQUIRE(hidden.find({random.below(24)}) == hidden.causes_and_their_needs());
        tests += hidden.tests;
    }
    CHECK(tests < 18 * trials);
}

TEST_CASE("with errors that mislead or tell nothing, the result has the effect and no member can go") {
    stats::Random random(1);
    for (int trial = 0; trial < 300; ++trial) {
        HiddenSet hidden = with_random_needs(random);
        if (trial % 2 == 0) {
            hidden.explain = [&](const MemberSet&, const MemberSet&) {
                return std::vector<search::Need>{{random.below(24), random.below(24)}};
            };
        }
        const MemberSet found = hidden.find();
        INFO(trial);
        REQUIRE(hidden.outcome_of(found) == SetOutcome::has_effect);
        for (const std::size_t member : found)
            REQUIRE(hidden.outcome_of(search::without(found, {member})) != SetOutcome::has_effect);
    }
}

TEST_CASE("a rest loses the members that do not work without those taken out") {
    HiddenSet hidden{{0}, {{1, 0}, {2, 1}}};
    hidden.tell_first_unmet();
    search::SetHints hints{.explain = hidden.explain};
    const auto test = [&](const MemberSet& set) { return hidden.outcome_of(set); };
    CHECK(search::working_rest({0, 1, 2, 3}, {0}, hints, test) ==
          std::pair(MemberSet{3}, SetOutcome::has_none));
    hints.needs.add({{0, 3}});
    CHECK(search::working_rest({0, 1, 2, 3}, {3}, hints, test).first == MemberSet{0, 1, 2});
}
