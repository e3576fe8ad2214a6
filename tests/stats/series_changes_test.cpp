#include "stats/series_changes.hpp"

#include <cmath>

#include "tests/support/catch.hpp"
#include "tests/support/series.hpp"

using namespace regress;
using namespace regress::stats;
using simulation::plant_creep;
using simulation::plant_step;
using simulation::weathers;

TEST_CASE("noise alone rarely passes for a creep or a jump") {
    Random random(11);
    std::size_t creeps = 0;
    int jumps = 0;
    for (const simulation::Weather& weather : weathers()) {
        if (weather.name == "steady drift") continue;
        for (std::size_t trial = 0; trial < 100; ++trial) {
            const SeriesChanges found = find_changes(weather.make(10 + trial, 0.02, random), 0.02);
            creeps += found.creeps.size();
            jumps += found.jump ? 1 : 0;
        }
    }
    CHECK(creeps <= 5);
    CHECK(jumps <= 16);
}

TEST_CASE("a creep is found with its ends and its size, wherever it lies") {
    Random random(12);
    const auto [from, end, ratio] =
        GENERATE(table<std::size_t, std::size_t, double>({{0, 200, 2}, {60, 130, 1.5}, {170, 200, 0.8}}));
    for (int trial = 0; trial < 10; ++trial) {
        std::vector<double> values = weathers().front().make(200, 0.005, random);
        plant_creep(values, from, end, ratio);
        const SeriesChanges found = find_changes(values, 0.02);
        CHECK(found.steps.empty());
        CHECK(!found.jump);
        REQUIRE(found.creeps.size() == 1);
        CHECK(found.creeps[0].earliest <= from + 5);
        CHECK(found.creeps[0].earliest + 5 >= from);
        CHECK(found.creeps[0].latest + 5 >= end);
        CHECK(found.creeps[0].latest <= end + 5);
        CHECK(found.creeps[0].after / found.creeps[0].before == Approx(ratio).epsilon(0.02));
    }
}

TEST_CASE("exact steps that are each under the threshold add up to a creep") {
    std::vector<double> values(100, 1000);
    for (std::size_t at = 10; at < 100; at += 10) plant_step(values, at, 1.01);
    const SeriesChanges found = find_changes(values, 0.02);
    CHECK(found.steps.empty());
    REQUIRE(found.creeps.size() == 1);
    CHECK(found.creeps[0].after / found.creeps[0].before == Approx(std::pow(1.01, 9)).margin(0.01));
    CHECK(find_changes(values, 0.2).creeps.empty());
}

TEST_CASE("a creep that a step takes back is still found") {
    Random random(13);
    std::vector<double> values = weathers().front().make(120, 0.005, random);
    plant_creep(values, 0, 80, 1.6);
    plant_step(values, 80, 1 / 1.6);
    const SeriesChanges found = find_changes(values, 0.02);
    CHECK(found.steps.at(0).index == 80);
    CHECK(found.creeps.at(0).after == Approx(160).epsilon(0.02));
}

TEST_CASE("a jump is unconfirmed for two points, and a step from the third") {
    Random random(14);
    std::vector<double> values = weathers().front().make(41, 0.005, random);
    plant_step(values, 38, 3);
    for (const std::size_t size : {39, 40}) {
        const SeriesChanges found = find_changes(std::span(values).first(size), 0.02);
        CHECK(found.steps.empty());
        const ChangePoint jump = found.jump.value_or(ChangePoint());
        CHECK(jump.index == 38);
        CHECK(jump.after == Approx(3 * jump.before).epsilon(0.03));
    }
    CHECK(find_changes(values, 0.02).steps.at(0).index == 38);
    CHECK(!find_changes(values, 0.02).jump);
}

TEST_CASE("an earlier outlier makes one more usual, but not two in a row") {
    std::vector<double> values(30, 100);
    values[10] = values[29] = 300;
    CHECK(!find_changes(values, 0.02).jump);
    values.push_back(300);
    CHECK(find_changes(values, 0.02).jump.value_or(ChangePoint()).index == 29);
}

TEST_CASE("zeros, huge values and short series give no false creep or jump") {
    for (const std::vector<double>& values : {std::vector<double>{},
                                              {5},
                                              {1, 1, 1, 9},
                                              std::vector<double>(20, 0),
                                              {1e300, -1e300, 1e300, 0, 1e-300, 5, -1e308, 1e308, 0, 0}}) {
        const SeriesChanges found = find_changes(values, 0.02);
        CHECK(found.creeps.empty());
        CHECK(!found.jump);
    }
    CHECK(find_changes(std::vector<double>{0, 0, 0, 0, 0, 0, 7}, 0.02).jump.value_or(ChangePoint()).after ==
          7);
}

TEST_CASE("a level too short to be a step is no creep") {
    Random random(15);
    std::vector<double> values = weathers().front().make(48, 0.001, random);
    plant_step(values, 28, 0.86);
    plant_step(values, 31, 1.5);
    CHECK(find_changes(values, 0.02).creeps.empty());
}

TEST_CASE("one good point among the newest hides no threefold step") {
    Random random(16);
    const auto changes_with = [&](std::string_view ending) {
        std::vector<double> values = weathers().front().make(30 + ending.size(), 0.02, random);
        for (std::size_t at = 0; at < ending.size(); ++at) values[30 + at] *= ending[at] == 'X' ? 3 : 1;
        return find_changes(values, 0.02);
    };
    for (std::size_t length = 3; length < 20; ++length) {
        for (std::size_t good = 2; good < length; ++good) {
            const std::string ending = std::string(length, 'X').replace(good, 1, "o");
            INFO(ending);
            const SeriesChanges found = changes_with(ending);
            const ChangePoint change =
                found.steps.empty() ? found.jump.value_or(ChangePoint()) : found.steps[0];
            CHECK(change.index == 30);
            CHECK(change.after == Approx(300).epsilon(0.1));
        }
    }
    CHECK(changes_with("XoX").jump.value_or(ChangePoint()).index == 30);
    CHECK(changes_with("XXXoo").jump.value_or(ChangePoint()).after < 200);
}
