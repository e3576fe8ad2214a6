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
