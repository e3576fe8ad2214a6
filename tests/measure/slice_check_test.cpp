#include "measure/slice_check.hpp"

#include "tests/support/catch.hpp"

namespace regress::measure {
namespace {

void try_until_passed(SliceCheck& check, const Values& plain, const Values& sliced) {
    for (int tries = 0; tries < 10 && !check.has_passed(); ++tries) {
        REQUIRE(check.needs_plain_run());
        check.add_plain(plain);
        check.add_sliced(sliced);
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

}  // namespace regress::measure
