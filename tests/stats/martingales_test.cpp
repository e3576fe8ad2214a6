// Whatever the machine does, the wealth at the true shift must not grow on average over the run orders. Here
// every sequence of orders is tried.
#include <array>
#include <cmath>
#include <numeric>

#include "stats/dither.hpp"
#include "stats/paired_martingale.hpp"
#include "stats/per_run_martingale.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/simulation.hpp"

using namespace regress;
using namespace regress::search;
using namespace regress::stats;

namespace {

constexpr double expected_effect = 0.02;
constexpr unsigned coins = 9;

// The logs of successive runs, if all were A's: with outliers, a drift and an effect of the order.
std::vector<double> any_noise(Random& random) {
    const double scale = 0.001 * std::pow(100, random.uniform());
    const double order_effect = 0.2 * random.uniform();
    std::vector<double> logs;
    for (unsigned run = 0; run < 2 * coins; ++run) {
        const double stall = random.below(4) == 0 ? random.uniform() : 0;
        logs.push_back(stall + scale * (simulation::normal(random) + run / 4.0) + order_effect * (run % 2));
    }
    return logs;
}

double wealth_at(Interval null_shifts, const BettingMartingale& martingale, double sign, bool towards_zero) {
    Wealths wealths = martingale.initial_wealths(towards_zero);
    for (std::size_t observation = 0; observation < martingale.observations(); ++observation)
        martingale.apply_bet(observation, sign, null_shifts, wealths);
    return std::accumulate(wealths.begin(), wealths.end(), 0.0);
}

bool face_of(unsigned faces, std::size_t observation) {
    return ((faces >> observation) & 1U) != 0;
}

PairedMartingale pair_bets(const std::vector<double>& logs, double shift, unsigned faces) {
    PairedMartingale martingale(expected_effect);
    for (std::size_t observation = 0; observation < coins; ++observation) {
        const double later = logs[2 * observation + 1] - logs[2 * observation];
        const bool b_first = face_of(faces, observation);
        martingale.add(shift + (b_first ? -later : later), b_first ? Order::b_first : Order::a_first, 0);
    }
    return martingale;
}

// Four lone runs, then pairs.
PerRunMartingale run_bets(const std::vector<double>& logs, double shift, unsigned faces) {
    PerRunMartingale martingale(expected_effect);
    auto next = logs.begin();
    const auto run = [&](bool is_b) { return Run{std::exp(*next++ + (is_b ? shift : 0)), is_b}; };
    for (std::size_t observation = 0; observation < coins; ++observation) {
        std::vector runs{run(face_of(faces, observation))};
        if (observation >= 4) runs.push_back(run(!face_of(faces, observation)));
        martingale.add(runs, 0.03, 0);
    }
    return martingale;
}

// The mean wealth over all faces, for a range of levels that holds the true shift.
template <typename Make>
double mean_wealth(Make make, double width, Random& random) {
    const std::vector<double> logs = any_noise(random);
    const double shift = 0.2 * random.uniform() - 0.1;
    const double sign = random.coin() ? 1 : -1;
    const bool towards_zero = random.coin();
    const double low = sign * shift - width * random.uniform();
    double sum = 0;
    for (unsigned faces = 0; faces < 1U << coins; ++faces)
        sum += wealth_at({low, low + width}, make(logs, shift, faces), sign, towards_zero);
    return sum / (1U << coins);
}

}  // namespace

TEST_CASE("the paired wealth is a supermartingale wherever the true shift lies in the null range") {
    Random random(1);
    double best = 0;
    for (int trial = 0; trial < 100; ++trial) {
        const double wealth = mean_wealth(pair_bets, trial % 2 == 0 ? 0 : 0.1 * random.uniform(), random);
        REQUIRE(wealth <= 1 + 1e-9);
        best = std::max(best, wealth);
    }
    CHECK(best > 0.95);
}

TEST_CASE("the per-run wealth is a martingale at the true shift") {
    Random random(2);
    for (int trial = 0; trial < 40; ++trial)
        REQUIRE(mean_wealth(run_bets, 0, random) == Approx(1).epsilon(1e-6));
}

TEST_CASE("a range of levels is paid no more than any level in it") {
    Random random(3);
    for (int trial = 0; trial < 2000; ++trial) {
        const PairedMartingale martingale =
            pair_bets(any_noise(random), 0.1 * random.uniform(), static_cast<unsigned>(random.next()));
        const Interval null_shifts{-0.3 * random.uniform(), 0.1 * random.uniform()};
        const double null_shift = std::lerp(null_shifts.low, null_shifts.high, random.uniform());
        REQUIRE(wealth_at(null_shifts, martingale, 1, false) <=
                wealth_at({null_shift, null_shift}, martingale, 1, false) * (1 + 1e-9));
    }
}

TEST_CASE("one stall among exact values is not taken for a clock's tick") {
    Dither dither(1);
    for (const double a : {130, 27000, 130}) dither.log_ratio_of(a, 160);
    CHECK(dither.tick() == 0);
    dither.log_ratio_of(140, 160);
    CHECK(dither.tick() == 10);
}
