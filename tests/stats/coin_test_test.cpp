// This test alone gives a search by single runs its error rate, so it gets forecasts that are wrong on
// purpose.
#include "stats/coin_test.hpp"

#include <cmath>
#include <functional>
#include <numbers>

#include "tests/support/catch.hpp"
#include "tests/support/simulation.hpp"

using namespace regress;
using namespace regress::stats;

namespace {

constexpr double margin = 0.01;

Forecast around(double log, double width) {
    return {log - width, width, {1, 4, 1}};
}

// The forecasts of A and of B, from the log of the last run.
using Model = std::function<std::pair<Forecast, Forecast>(double last, Random&)>;

const std::vector<Model>& wrong_models() {
    static const std::vector<Model> models{
        [](double, Random&) { return std::pair(around(-0.1, 0.002), around(0.1, 0.002)); },  // sure of a step
        [](double last, Random&) {
            return std::pair(around(last - 0.01, 0.001), around(last + 0.03, 0.001));
        },
        [](double, Random&) {
            return std::pair(around(0.2, 0.01), around(-0.2, 0.01));
        },  // the wrong way round
        [](double, Random& random) {
            return std::pair(around(0.1 * simulation::normal(random), 0.02),
                             around(0.1 * simulation::normal(random), 0.2));
        }};
    return models;
}

CoinTest run_test(const simulation::Machine& machine, double factor, const Model& model, CoinTest test,
                  Random& random) {
    const double unit = machine(1);
    for (double last = 0; test.runs() < 40 && !test.has_confirmed();) {
        const auto [of_a, of_b] = model(last, random);
        const bool is_b = random.coin();
        const double value = machine(is_b ? factor : 1) / unit;
        test.add({value, is_b}, of_a, of_b);
        last = std::log(value);
    }
    return test;
}

}  // namespace

TEST_CASE("a coin test confirms a change at its margin no more often than alpha, whatever it is told") {
    constexpr int trials = 200;
    constexpr double alpha = 0.05;
    Random random(1);
    const Change direction = GENERATE(Change::up, Change::down);
    int confirmed_in_all = 0;
    for (const simulation::Noise& noise : simulation::noises()) {
        for (const Model& model : wrong_models()) {
            CAPTURE(noise.name, &model - wrong_models().data());
            int confirmed = 0;
            for (int trial = 0; trial < trials; ++trial) {
                const double factor = direction == Change::up ? 1 + margin : 1 - margin;
                confirmed +=
                    run_test(noise.start(random.next()), factor, model, {direction, margin, alpha}, random)
                            .has_confirmed()
                        ? 1
                        : 0;
            }
            CHECK(confirmed <= 1.8 * alpha * trials);
            confirmed_in_all += confirmed;
        }
    }
    const auto all_trials = static_cast<double>(trials * simulation::noises().size() * wrong_models().size());
    CHECK(confirmed_in_all <= alpha * all_trials);
    CHECK(confirmed_in_all > 0);
}

TEST_CASE("a coin test confirms a plain step in about eight runs, and its interval holds the truth") {
    Random random(2);
    const double factor = GENERATE(2.0, 0.6);
    const Model model = [&](double, Random&) {
        return std::pair(around(0, 0.01), around(std::log(factor), 0.01));
    };
    for (int trial = 0; trial < 30; ++trial) {
        const CoinTest test = run_test(simulation::noise_named("quiet").start(random.next()), factor, model,
                                       {factor > 1 ? Change::up : Change::down, margin, 0.005}, random);
        REQUIRE(test.has_confirmed());
        CHECK(test.runs() >= 8);
        CHECK(test.runs() <= 14);
        const Interval interval = test.result(std::log(factor)).interval.value_or(Interval());
        CHECK(interval.low < factor);
        CHECK(interval.high > factor);
        CHECK(interval.high < 1.25 * interval.low);
    }
}

TEST_CASE("a program that is quicker after itself does not pass a coin test") {
    Random random(3);
    int confirmed = 0;
    for (int trial = 0; trial < 2000; ++trial) {
        CoinTest test(Change::up, margin, 0.01);
        for (bool was_b = false; test.runs() < 12;) {
            const bool is_b = random.coin();
            test.add({is_b == was_b ? 1.0 : 2.0, is_b}, around(0, 0.01), around(std::numbers::ln2, 0.01));
            was_b = is_b;
        }
        confirmed += test.has_confirmed() ? 1 : 0;
    }
    CHECK(confirmed <= 0.01 * 2000);
}
