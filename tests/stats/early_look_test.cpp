#include "stats/early_look.hpp"

#include <vector>

#include "tests/support/catch.hpp"

using namespace regress;
using namespace regress::stats;
using Pairs = std::vector<Pair>;

TEST_CASE("one pair is enough for a gross change, and a stall is not taken for one") {
    const TestParams params;
    CHECK(looks_worse(Pairs{{1, 20}}, params));
    CHECK_FALSE(looks_worse(Pairs{{1, 1.2}}, params));
    CHECK_FALSE(looks_worse(Pairs{{1, 20}, {1, 1}, {1, 20}, {1, 1.01}}, params));
    CHECK_FALSE(looks_worse(Pairs{{20, 1}}, params));
    CHECK(looks_worse(Pairs{{20, 1}}, {.worse = Change::down}));
    CHECK_FALSE(looks_worse({}, params));
}

TEST_CASE("pairs that agree closely show a small change, if it is past the threshold") {
    const Pairs pairs{{1, 1.101}, {1, 1.099}, {1, 1.1}, {1, 1.102}, {1, 1.098}};
    CHECK(looks_worse(pairs, {.threshold = 0.02}));
    CHECK_FALSE(looks_worse(pairs, {.threshold = 0.15}));
}

TEST_CASE("pairs that agree only because they share an order do not look regressed") {
    const stats::TestParams params{.alpha = 1e-4, .margin = 0.01};
    std::vector<stats::Pair> pairs;
    for (int i = 0; i < 10; ++i) {
        const double slower = 1.12 + 0.001 * i;
        pairs.push_back(i < 8 ? stats::Pair{1, slower, stats::Order::a_first}
                              : stats::Pair{slower, 1, stats::Order::b_first});
    }
    CHECK_FALSE(stats::looks_worse(pairs, params));
    for (stats::Pair& pair : pairs) pair = {1, std::max(pair.a, pair.b), pair.order};
    CHECK(stats::looks_worse(pairs, params));
}
