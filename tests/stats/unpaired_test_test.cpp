#include "stats/unpaired_test.hpp"

#include <cmath>
#include <vector>

#include "stats/summary.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/simulation.hpp"

using namespace regress;
using namespace regress::search;
using namespace regress::stats;
using Samples = std::vector<double>;

namespace {

Samples draw(std::size_t count, double level, Random& random) {
    Samples samples(count);
    for (double& sample : samples) sample = level * std::exp(0.05 * simulation::normal(random));
    return samples;
}

}  // namespace

TEST_CASE("the unpaired interval covers the ratio at every sample size") {
    const std::size_t size = GENERATE(2, 3, 5, 12, 30, 80);
    Random random(size);
    int missed = 0;
    for (int trial = 0; trial < 600; ++trial) {
        const Samples a = draw(size, 1, random);
        const Samples b = draw(size + 1, 1.2, random);
        const Interval interval = unpaired_test(a, b, 0.05, 0.1).interval.value_or(Interval());
        missed += interval.low <= 1.2 && 1.2 <= interval.high ? 0 : 1;
    }
    CAPTURE(size);
    CHECK(missed <= 80);  // 60 expected at most, with a standard deviation of 7
    CHECK(missed >= 15);  // or the interval is needlessly wide
}

TEST_CASE("swapping unpaired sides inverts the ratio") {
    Random random(5);
    for (int trial = 0; trial < 100; ++trial) {
        const Samples one = draw(1 + random.below(20), 1, random);
        const Samples other = draw(1 + random.below(20), 0.5 + random.uniform(), random);
        const double forth = unpaired_test(one, other, 0.05, 0.01).ratio.value_or(0);
        const double back = unpaired_test(other, one, 0.05, 0.01).ratio.value_or(0);
        REQUIRE(forth * back == Approx(1));
    }
}

TEST_CASE("unpaired ties and zeros get plain verdicts") {
    CHECK(unpaired_test(Samples(10, 4), Samples(10, 4), 0.05, 0.01).change == Change::none);
    CHECK(unpaired_test(Samples(10, 0), Samples(10, 0), 0.05, 0.01).change == Change::none);
    CHECK(unpaired_test(Samples(3, 4), Samples(3, 5), 0.05, 0.01).change == Change::up);
    CHECK_FALSE(unpaired_test(Samples(10, 0), Samples(10, 1), 0.05, 0.01).ratio);
}

TEST_CASE("a single number is judged by the threshold alone") {
    const TestResult result = unpaired_test(Samples{100}, Samples{106}, 0.05, 0.01);
    CHECK(result.evidence == Evidence::single);
    CHECK(result.change == Change::up);
    CHECK_FALSE(result.interval);
    CHECK(unpaired_test(Samples{100}, Samples{104}, 0.05, 0.01).change == Change::none);
}

TEST_CASE("quantiles interpolate") {
    CHECK(median(Samples{4, 1, 3, 2}) == 2.5);
    CHECK(quantile(Samples{10, 0}, 0.9) == 9);
    CHECK(quantile(Samples{7}, 0.9) == 7);
}

TEST_CASE("slow runs among stored samples are a change, unless both sides have them") {
    Random random(9);
    const auto with_stalls = [&](double share) {
        Samples samples = draw(100, 1, random);
        for (double& sample : samples) sample *= random.uniform() < share ? 10 : 1;
        return samples;
    };
    int alarms = 0;
    for (int trial = 0; trial < 200; ++trial) {
        const Samples steady = with_stalls(0);
        const Samples stalling = with_stalls(0.3);
        REQUIRE(unpaired_test(steady, stalling, 0.05, 0.01).change == Change::up);
        REQUIRE(unpaired_test(stalling, steady, 0.05, 0.01).change == Change::down);
        alarms += unpaired_test(stalling, with_stalls(0.3), 0.05, 0.01).some_runs_only ? 1 : 0;
    }
    CHECK(alarms <= 2);
}

TEST_CASE("a process's value ignores a rare stall, and follows common ones") {
    CHECK(median_with_stalls(Samples{10, 10, 10, 10, 10, 10, 10, 10, 10, 500}) == 10);
    CHECK(median_with_stalls(Samples{9.8, 9.9, 10, 10.1, 10.3}) == 10);
    CHECK(median_with_stalls(Samples{10, 10, 10, 10, 10, 10, 90, 90, 90, 90}) == 40);
}
