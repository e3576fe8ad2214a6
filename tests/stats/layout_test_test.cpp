#include "stats/layout_test.hpp"

#include <cmath>

#include "tests/support/catch.hpp"
#include "tests/support/simulation.hpp"

using namespace regress;
using namespace regress::stats;

namespace {

constexpr double spread_of_layouts = 0.03;

LayoutTest over_layouts(LayoutDesign design, double effect, double alpha, Random& random) {
    LayoutTest test({.threshold = 0.02, .alpha = alpha}, design, random.next());
    const auto luck = [&](double spread) { return std::exp(spread * simulation::normal(random)); };
    while (!test.settled() && test.pairs().size() < 2000) {
        const double a = luck(spread_of_layouts);
        const double b = (1 + effect) * luck(spread_of_layouts);
        for (std::size_t pair = 0; pair < design.pairs_each; ++pair)
            test.add({a * luck(0.005), b * luck(0.005), random.coin() ? Order::a_first : Order::b_first});
    }
    return test;
}

}  // namespace

TEST_CASE("the error rate holds over layouts however many runs each has") {
    const LayoutDesign design = GENERATE(LayoutDesign{0, 1}, LayoutDesign{3, 12}, LayoutDesign{24, 4});
    Random random(1);
    int alarms = 0;
    for (int trial = 0; trial < 400; ++trial) {
        const Change change = over_layouts(design, 0, 0.05, random).result().change;
        alarms += change == Change::up || change == Change::down ? 1 : 0;
    }
    CHECK(alarms <= 30);
}

TEST_CASE("a real change holds over layouts and its interval covers it") {
    const LayoutDesign design = GENERATE(LayoutDesign{0, 1}, LayoutDesign{24, 4});
    Random random(1);
    int covered = 0;
    for (int trial = 0; trial < 100; ++trial) {
        const LayoutTest test = over_layouts(design, 0.08, 0.01, random);
        REQUIRE(test.result().change == Change::up);
        REQUIRE_FALSE(test.speaks_against(1.08));
        const Interval interval = test.result().interval.value_or(Interval());
        covered += interval.low <= 1.08 && 1.08 <= interval.high ? 1 : 0;
    }
    CHECK(covered >= 96);
}

TEST_CASE("a few layouts seldom speak against a change that is real") {
    Random random(1);
    int dismissed = 0;
    int recognised = 0;
    for (int trial = 0; trial < 400; ++trial) {
        dismissed += over_layouts({3, 4}, 0.08, 0.01, random).speaks_against(1.08) ? 1 : 0;
        recognised += over_layouts({12, 4}, 0, 0.01, random).speaks_against(1.08) ? 1 : 0;
    }
    CHECK(dismissed <= 4);
    CHECK(recognised >= 360);
}

TEST_CASE("the spread of layouts leaves out the noise of the runs") {
    Random random(1);
    const auto pairs_with = [&](double spread) {
        std::vector<Pair> pairs(4000);
        for (Pair& pair : pairs)
            pair = {std::exp(spread * simulation::normal(random)),
                    std::exp(spread * simulation::normal(random))};
        return pairs;
    };
    CHECK(layout_spread(pairs_with(0.05), pairs_with(0.04)) == Approx(0.03).margin(0.004));
    CHECK(layout_spread(pairs_with(0.01), pairs_with(0.04)) == 0);
}
