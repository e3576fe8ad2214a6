#include "measure/slice_check.hpp"

#include "measure/runner.hpp"
#include "measure/slice_advice.hpp"
#include "tests/support/catch.hpp"

namespace regress::measure {
namespace {

void try_until_passed(SliceCheck& check, const Values& plain, const Values& sliced, double plain_waits = 0,
                      double sliced_waits = 0) {
    for (int tries = 0; tries < 10 && !check.has_passed(); ++tries) {
        REQUIRE(check.needs_plain_run());
        check.add_plain(plain, plain_waits);
        check.add_sliced(sliced, sliced_waits);
    }
}

}  // namespace

TEST_CASE("slices are refused for values that they change, either way") {
    for (const double factor : {0.25, 4.0}) {
        SliceCheck check;
        CHECK_THROWS_WITH(
            try_until_passed(check, {{"wall", 1}, {"value", 1}}, {{"wall", 1}, {"value", factor}}),
            has("its 'value' is"));
    }
}

TEST_CASE("a metric that is not judged does not rule slices out") {
    SliceCheck check({"value"});
    try_until_passed(check, {{"wall", 1}, {"value", 1}}, {{"wall", 4}, {"value", 1}});
    CHECK(check.has_passed());
}

TEST_CASE("one disturbed run does not rule slices out") {
    SliceCheck check;
    check.add_plain({{"wall", 2}});
    check.add_sliced({{"wall", 1}});
    CHECK_FALSE(check.has_passed());
    try_until_passed(check, {{"wall", 1.1}}, {{"wall", 1}});
    CHECK(check.has_passed());
    CHECK_FALSE(check.needs_plain_run());
}

TEST_CASE("a suite is checked by its rows, whatever was selected of it") {
    SliceCheck by_cpu;
    try_until_passed(by_cpu, {{"wall", 9}, {"x\tcpu", 1}, {"y\tcpu", 2}}, {{"wall", 1}, {"x\tcpu", 1}});
    CHECK(by_cpu.has_passed());
    SliceCheck by_wall;
    CHECK_THROWS_WITH(try_until_passed(by_wall, {{"x\twall", 1}}, {{"x\twall", 4}}),
                      has("its 'wall' is 4.00 times"));
}

TEST_CASE("slices are refused for a wait that they lose, though the times are near") {
    SliceCheck check;
    CHECK_THROWS_WITH(try_until_passed(check, {{"wall", 1.25}}, {{"wall", 1}}, 0.25, 0),
                      has("for 20% of its time it waits"));
    SliceCheck keeps_its_wait;
    try_until_passed(keeps_its_wait, {{"wall", 1.25}}, {{"wall", 1.25}}, 0.25, 0.22);
    CHECK(keeps_its_wait.has_passed());
    SliceCheck by_cpu({"cpu"});
    try_until_passed(by_cpu, {{"wall", 1.25}, {"cpu", 1}}, {{"wall", 1}, {"cpu", 1}}, 0.25, 0);
    CHECK(by_cpu.has_passed());
}

TEST_CASE("a wait that a busy machine hid at first is found by a later check") {
    SliceCheck check;
    const Values busy{{"wall", 1.3}};
    try_until_passed(check, busy, busy);
    for (int pair = 0; pair < 3; ++pair) check.add_sliced(busy);
    CHECK_THROWS_WITH(try_until_passed(check, {{"wall", 1.25}}, {{"wall", 1}}, 0.25, 0), has("it waits"));
}

TEST_CASE("slices are advised only for a job that spends its time on pairs of a small change") {
    const std::vector<SideRunner> sides(11);
    const auto is_advised = [&](std::size_t of_sides, int pairs, double ratio, double other_seconds) {
        SliceAdvice advice;
        for (std::size_t side = 1; side <= of_sides; ++side) {
            for (int pair = 0; pair < pairs; ++pair)
                advice.add({sides.data(), &sides[side]}, {{"wall", 1}, {"cpu", 1}},
                           {{"wall", ratio}, {"cpu", ratio}});
        }
        return advice.is_due(other_seconds + static_cast<double>(of_sides) * pairs * (1 + ratio));
    };
    CHECK(is_advised(1, 20, 1.03, 0));
    CHECK_FALSE(is_advised(1, 10, 1.03, 0));
    CHECK_FALSE(is_advised(1, 20, 1.5, 0));
    CHECK_FALSE(is_advised(1, 20, 1.03, 60));
    CHECK_FALSE(is_advised(10, 3, 1, 0));
}

}  // namespace regress::measure

TEST_CASE("a command that loads the driver of a GPU is not sliced") {
    regress::measure::SliceCheck check;
    CHECK_NOTHROW(check.add_trace({.read = {"/usr/lib/libcudart.so.13"}}));
    CHECK_THROWS_WITH(check.add_trace({.read = {"/usr/lib/libcuda.so.580.65"}}), has("GPU"));
}
