#include "stats/paired_test.hpp"

#include <map>

#include "tests/support/catch.hpp"
#include "tests/support/simulation.hpp"

using namespace regress;
using namespace regress::search;
using namespace regress::stats;
using simulation::Planted;

namespace {

std::map<Change, int> changes_found(const simulation::Noise& noise, Planted planted, int trials,
                                    const TestParams& test_params = {}) {
    std::map<Change, int> found;
    Random random(7);
    for (int trial = 0; trial < trials; ++trial) {
        ++found[simulation::compare(noise.start(random.next()), planted, test_params, 1000, random).change()];
    }
    return found;
}

TestResult result_for_constants(double a, double b) {
    PairedTest test({}, 1);
    while (!test.settled() && test.runs() < 200) test.add(Pair{a, b});
    return test.result();
}

}  // namespace

TEST_CASE("identical sides raise false alarms at no more than alpha under any noise") {
    // With no threshold to hide behind, and an alpha large enough to be measured. One noise alone may pass it
    // by luck.
    int alarms = 0;
    for (const simulation::Noise& noise : simulation::noises()) {
        CAPTURE(noise.name);
        auto found = changes_found(noise, {}, 200, {.threshold = 0, .alpha = 0.1, .expected_effect = 0.02});
        CHECK(found[Change::up] + found[Change::down] <= 30);
        alarms += found[Change::up] + found[Change::down];
    }
    CHECK(alarms <= 20 * std::ssize(simulation::noises()));
}

TEST_CASE("a change of ten percent is found and never reversed under any noise") {
    for (const simulation::Noise& noise : simulation::noises()) {
        CAPTURE(noise.name);
        CHECK(changes_found(noise, {0.1}, 100)[Change::up] == 100);
        CHECK(changes_found(noise, {-0.1}, 100)[Change::down] == 100);
    }
}

TEST_CASE("identical sides come out unchanged") {
    CHECK(changes_found(simulation::noise_named("quiet"), {}, 200)[Change::none] >= 198);
    CHECK(changes_found(simulation::noise_named("heavy tails"), {}, 200)[Change::none] >= 190);
}

TEST_CASE("a change past the threshold is called unchanged at no more than alpha") {
    for (const simulation::Noise& noise : simulation::noises()) {
        CAPTURE(noise.name);
        CHECK(changes_found(noise, {0.022}, 200)[Change::none] <= 2);
    }
}

TEST_CASE("a stall in some runs is a regression") {
    for (const char* name : {"quiet", "heavy tails"}) {
        CAPTURE(name);
        CHECK(changes_found(simulation::noise_named(name), {0.5, 0.3}, 200)[Change::up] >= 196);
    }
}

TEST_CASE("the interval holds the true ratio wherever the test stops") {
    Random random(3);
    int missed = 0;
    for (int trial = 0; trial < 300; ++trial) {
        const double effect = 0.3 * random.uniform() - 0.15;
        const auto machine = simulation::noise_named("heavy tails").start(random.next());
        const TestResult result = simulation::compare(machine, {effect}, {}, 200, random).result();
        const Interval interval = result.interval.value_or(Interval());
        missed += interval.low <= 1 + effect && 1 + effect <= interval.high ? 0 : 1;
    }
    CHECK(missed <= 3);
}

TEST_CASE("exact values and zeros get plain verdicts") {
    CHECK(result_for_constants(5, 5).change == Change::none);
    CHECK(result_for_constants(0, 0).change == Change::none);
    CHECK(result_for_constants(100, 101).change == Change::none);
    CHECK(result_for_constants(100, 110).change == Change::up);
    CHECK(result_for_constants(100, 110).ratio == 1.1);
    CHECK(result_for_constants(0, 3).change == Change::up);
    CHECK_FALSE(result_for_constants(0, 3).ratio);
    CHECK(result_for_constants(3, 0).change == Change::down);
    CHECK(result_for_constants(3, 0).ratio == 0);
}

TEST_CASE("a few pairs give no verdict however far apart") {
    PairedTest test({}, 1);
    for (int pair = 0; pair < 7; ++pair) test.add(Pair{1, 1000});
    CHECK(test.change() == Change::unknown);
    CHECK(test.result().more_runs > 0);
}

TEST_CASE("more spread alone is no change") {
    for (const char* name : {"quiet", "two modes"}) {
        CAPTURE(name);
        auto found = changes_found(simulation::noise_named(name), {.spread = 0.05}, 200, {.alpha = 0.05});
        CHECK(found[Change::up] + found[Change::down] <= 10);
    }
}

TEST_CASE("a steady effect of the order is taken out, and one that comes and goes is not") {
    const auto runs_to_find = [](std::size_t period) {
        Random random(8);
        std::size_t runs = 0;
        for (int trial = 0; trial < 20; ++trial) {
            const simulation::Machine machine = [&, run = std::size_t{0}](double factor) mutable {
                return factor * std::exp((++run % period == 0 ? 0.3 : 0) + 0.01 * simulation::normal(random));
            };
            const PairedTest test = simulation::compare(machine, {0.05}, {}, 1000, random);
            REQUIRE(test.change() == Change::up);
            runs += test.runs();
        }
        return runs / 20;
    };
    CHECK(runs_to_find(2) < 120);
    CHECK(runs_to_find(4) < 400);
}

TEST_CASE("a plain change gets a narrow interval before the test stops") {
    Random random(9);
    int wide = 0;
    for (int trial = 0; trial < 100; ++trial) {
        const double size = 1.15 + random.uniform();
        const double ratio = random.coin() ? size : 1 / size;
        const TestParams test_params{.worse = random.coin() ? Change::up : Change::down,
                                     .fast = random.coin()};
        const auto machine = simulation::noise_named("quiet").start(random.next());
        const TestResult result =
            simulation::compare(machine, {ratio - 1}, test_params, 100, random).result();
        const Interval interval = result.interval.value_or(Interval{0.1, 10});
        wide += interval.low > 1.03 || interval.high < 0.97 ? 0 : 1;
    }
    CHECK(wide <= 3);  // it waits for three more observations at most
}

TEST_CASE("a fast test keeps its error rates where B is A times a constant") {
    for (const simulation::Noise& noise : simulation::noises()) {
        CAPTURE(noise.name);
        auto found = changes_found(noise, {}, 60, {.alpha = 0.1, .fast = true});
        CHECK(found[Change::up] + found[Change::down] <= 6);
        // As large as the distance between the two modes, or nearly.
        found = changes_found(noise, {0.2}, 200, {.fast = true});
        CHECK(found[Change::up] >= 198);
    }
}

TEST_CASE("a fast test needs fewer runs, and is misled by more spread") {
    const auto runs_for = [](bool fast) {
        Random random(10);
        std::size_t runs = 0;
        for (int trial = 0; trial < 100; ++trial) {
            const auto machine = simulation::noise_named("heavy tails").start(random.next());
            runs += simulation::compare(machine, {0.05}, {.fast = fast}, 1000, random).runs();
        }
        return static_cast<double>(runs);
    };
    CHECK(runs_for(true) < 0.8 * runs_for(false));
    CHECK(changes_found(simulation::noise_named("quiet"), {.spread = 0.05}, 100,
                        {.fast = true})[Change::none] < 95);
}

TEST_CASE("with a precision the test goes on until its interval is that narrow") {
    stats::Random random(1);
    for (const double effect : {0.0, 0.5}) {
        const stats::PairedTest test = simulation::compare(simulation::noise_named("drift").start(1),
                                                           {effect}, {.precision = 0.005}, 2000, random);
        REQUIRE(test.settled());
        const Interval interval = test.result().interval.value_or(Interval{0, 9});
        CHECK(interval.high / interval.low < 1.0101);
        CHECK(interval.high / interval.low > 1.005);
    }
}
