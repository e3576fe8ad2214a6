#include "stats/change_points.hpp"

#include <algorithm>

#include "stats/step_fit.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/series.hpp"

using namespace regress;
using namespace regress::stats;
using simulation::plant_step;
using simulation::weathers;

TEST_CASE("series without a step rarely get one, whatever their noise") {
    Random random(3);
    int fooled = 0;
    for (const simulation::Weather& weather : weathers()) {
        int own = 0;
        for (std::size_t trial = 0; trial < 200; ++trial)
            own += find_change_points(weather.make(10 + 2 * trial, 0.02, random), 0.02).empty() ? 0 : 1;
        INFO(weather.name);
        CHECK(own <= 4);
        fooled += own;
    }
    CHECK(fooled <= 12);
}

TEST_CASE("each of several steps is found with its place and size") {
    Random random(4);
    for (int trial = 0; trial < 50; ++trial) {
        std::vector<double> values = weathers().front().make(300, 0.01, random);
        const std::size_t first = 20 + random.below(100);
        const std::size_t second = first + 12 + random.below(100);
        plant_step(values, first, 1.1);
        plant_step(values, second, 1 / 1.1);
        plant_step(values, 295, 1.2);
        values[first / 2] *= 5;
        const std::vector<ChangePoint> changes = find_change_points(values, 0.02);
        REQUIRE(changes.size() == 3);
        CHECK(changes[0].index == first);
        CHECK(changes[1].index == second);
        CHECK(changes[2].index == 295);
        CHECK(changes[0].after / changes[0].before == Approx(1.1).margin(0.02));
    }
}

TEST_CASE("the range of a step that is hard to place holds its true place") {
    Random random(8);
    int exact = 0;
    int covered = 0;
    int found = 0;
    for (int trial = 0; trial < 300; ++trial) {
        std::vector<double> values = weathers().front().make(200, 0.02, random);
        plant_step(values, 100, 1.05);
        for (const ChangePoint& change : find_change_points(values, 0.02)) {
            ++found;
            exact += change.index == 100 ? 1 : 0;
            covered += change.earliest <= 100 && change.latest >= 100 ? 1 : 0;
        }
    }
    CHECK(found > 280);
    CHECK(exact < 0.9 * found);
    CHECK(covered > 0.97 * found);
}

TEST_CASE("a staircase is not taken for drift, nor a ramp for a step") {
    Random random(5);
    std::vector<double> stairs = weathers().front().make(400, 0.005, random);
    for (std::size_t at = 20; at < 400; at += 20) plant_step(stairs, at, 1.05);
    CHECK(find_change_points(stairs, 0.02).size() == 19);

    std::vector<double> ramp = weathers().front().make(400, 0.005, random);
    for (std::size_t at = 150; at < 250; ++at) plant_step(ramp, at, 1.002);
    CHECK(find_change_points(ramp, 0.02).empty());
}

TEST_CASE("exact counts, zeros and short series have their changes too") {
    const auto steps = [](const std::vector<double>& values, double threshold = 0.02) {
        return find_change_points(values, threshold);
    };
    CHECK(steps({}).empty());
    CHECK(steps({1, 2, 3}).empty());
    CHECK(steps(std::vector<double>(50, 7)).empty());
    CHECK(steps({7, 7, 7, 7, 9, 9, 9, 9}).at(0).index == 4);
    CHECK(steps({7, 7, 7, 7, 7, 9, 9, 9, 9, 9}).at(0).after == 9);
    CHECK(steps({0, 0, 0, 0, 0, 0, 3, 3, 3, 3, 3, 3}).at(0).before == 0);
    CHECK(steps({100, 100, 100, 100, 100, 100, 101, 101, 101, 101, 101, 101}).empty());
    CHECK(steps({100, 100, 100, 100, 100, 100, 101, 101, 101, 101, 101, 101}, 0.01).size() == 1);
    CHECK(steps({1e300, -1e300, 1e300, 0, 1e-300, 5, -1e308, 1e308, 0, 0}).empty());
}

TEST_CASE("the changes do not depend on the unit") {
    Random random(7);
    for (const simulation::Weather& weather : weathers()) {
        std::vector<double> values = weather.make(120, 0.01, random);
        plant_step(values, 70, 1.5);
        const std::vector<ChangePoint> before = find_change_points(values, 0.02);
        plant_step(values, 0, 1e-9);
        CHECK(std::ranges::equal(before, find_change_points(values, 0.02), {}, &ChangePoint::index,
                                 &ChangePoint::index));
        CHECK(!before.empty());
    }
}

TEST_CASE("ranks that part perfectly have the chance of one order in all") {
    CHECK(chance_of_ranks(std::vector<double>{1, 3, 2, 6, 4, 5}, 3) == Approx(2.0 / 20));
}

TEST_CASE("a step that takes two moves is found") {
    Random random(9);
    for (int trial = 0; trial < 20; ++trial) {
        std::vector<double> values = weathers().front().make(40, 0.002, random);
        plant_step(values, 19, 1.25);
        plant_step(values, 20, 1.2);
        const std::vector<ChangePoint> changes = find_change_points(values, 0.02);
        REQUIRE(changes.size() == 1);
        CHECK(changes[0].after / changes[0].before == Approx(1.5).epsilon(0.02));
    }
}
