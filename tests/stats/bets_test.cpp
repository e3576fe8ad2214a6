// Whatever the machine does, a bet at the true shift must be fair over the coins. Here all their faces are
// tried.
#include <array>
#include <cmath>
#include <numeric>

#include "stats/pair_bets.hpp"
#include "stats/run_bets.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/simulation.hpp"

using namespace regress;

namespace {

constexpr double aim = 0.02;
constexpr unsigned coins = 9;

// The logs of successive runs, if all were A's: with outliers, a drift and an effect of the order.
std::vector<double> any_noise(Random& random) {
    const double scale = 0.001 * std::pow(100, random.uniform());
    const double handicap = 0.2 * random.uniform();
    std::vector<double> logs;
    for (unsigned run = 0; run < 2 * coins; ++run) {
        const double stall = random.below(4) == 0 ? random.uniform() : 0;
        logs.push_back(stall + scale * (simulation::normal(random) + run / 4.0) + handicap * (run % 2));
    }
    return logs;
}

double wealth_at(Interval levels, const Bets& bets, double sign, bool towards_zero) {
    Purses purses = bets.first_purses(towards_zero);
    for (std::size_t toss = 0; toss < bets.tosses(); ++toss) bets.pay(toss, sign, levels, purses);
    return std::accumulate(purses.begin(), purses.end(), 0.0);
}

bool face_of(unsigned faces, std::size_t toss) {
    return ((faces >> toss) & 1U) != 0;
}

PairBets pair_bets(const std::vector<double>& logs, double shift, unsigned faces) {
    PairBets bets(aim);
    for (std::size_t toss = 0; toss < coins; ++toss) {
        const double later = logs[2 * toss + 1] - logs[2 * toss];
        const bool b_first = face_of(faces, toss);
        bets.add(shift + (b_first ? -later : later), b_first ? Order::b_first : Order::a_first, 0);
    }
    return bets;
}

// Four lone runs, then pairs.
RunBets run_bets(const std::vector<double>& logs, double shift, unsigned faces) {
    RunBets bets(aim);
    auto next = logs.begin();
    const auto run = [&](bool is_b) { return Run{std::exp(*next++ + (is_b ? shift : 0)), is_b}; };
    for (std::size_t toss = 0; toss < coins; ++toss) {
        std::vector runs{run(face_of(faces, toss))};
        if (toss >= 4) runs.push_back(run(!face_of(faces, toss)));
        bets.add(runs, 0.03, 0);
    }
    return bets;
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

TEST_CASE("bets on pairs gain nothing on average wherever the true shift lies in their range") {
    Random random(1);
    double best = 0;
    for (int trial = 0; trial < 100; ++trial) {
        const double wealth = mean_wealth(pair_bets, trial % 2 == 0 ? 0 : 0.1 * random.uniform(), random);
        REQUIRE(wealth <= 1 + 1e-9);
        best = std::max(best, wealth);
    }
    CHECK(best > 0.95);
}

TEST_CASE("bets on runs are exactly fair at the true shift") {
    Random random(2);
    for (int trial = 0; trial < 40; ++trial)
        REQUIRE(mean_wealth(run_bets, 0, random) == Approx(1).epsilon(1e-6));
}

TEST_CASE("a range of levels is paid no more than any level in it") {
    Random random(3);
    for (int trial = 0; trial < 2000; ++trial) {
        const PairBets bets =
            pair_bets(any_noise(random), 0.1 * random.uniform(), static_cast<unsigned>(random.next()));
        const Interval levels{-0.3 * random.uniform(), 0.1 * random.uniform()};
        const double level = std::lerp(levels.low, levels.high, random.uniform());
        REQUIRE(wealth_at(levels, bets, 1, false) <= wealth_at({level, level}, bets, 1, false) * (1 + 1e-9));
    }
}
