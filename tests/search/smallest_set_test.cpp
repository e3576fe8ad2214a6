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

    MemberSet find(const MemberSet& likely = {}) {
        MemberSet all;
        std::vector<MemberSet> groups(6);
        for (std::size_t member = 0; member < 24; ++member) {
            all.insert(member);
            groups[member / 4].insert(member);
        }
        return search::smallest_set(all, {likely, groups}, [&](const MemberSet& set) {
            ++tests;
            const auto is_unmet = [&](auto need) {
                return set.contains(need.first) && !set.contains(need.second);
            };
            if (std::ranges::any_of(needs, is_unmet)) return SetOutcome::unknown;
            return std::ranges::includes(set, causes) ? SetOutcome::has_effect : SetOutcome::has_none;
        });
    }
};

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
