#include "results/file_names.hpp"

#include <fmt/core.h>

#include <cmath>
#include <functional>

#include "stats/random.hpp"
#include "tests/support/catch.hpp"

using namespace regress;

namespace {

// Of the files q1, q2 and so on. `level` gives the result of each on side 0 or 1.
bool stay_apart(int files, const std::function<double(int, int)>& level) {
    std::array<std::vector<SuiteResults>, 2> sides;
    for (int side = 0; side < 2; ++side) {
        for (int file = 1; file <= files; ++file) {
            SuiteResults& suite = sides.at(side).emplace_back();
            suite.file = fmt::format("{}/q{}.csv", side == 0 ? "old" : "new", file);
            suite.again({"a"}).add("wall", level(side, file), "s");
        }
    }
    keep_named_files_apart(sides[0], sides[1]);
    return sides[1].front().benchmarks().front().identity.params.contains("file");
}

}  // namespace

TEST_CASE("numbered files stay apart if each has a level of its own on both sides") {
    CHECK(stay_apart(3, [](int /*side*/, int file) { return file; }));
    CHECK(stay_apart(4, [](int side, int file) { return side == 1 && file == 4 ? 1.5 : file; }));
    CHECK(stay_apart(4, [](int side, int file) { return (1 + side) * file; }));
    CHECK_FALSE(stay_apart(5, [](int side, int file) { return file == 1 + side ? 2 : 1; }));
}

TEST_CASE("repeats are hardly ever taken for settings, however noisy") {
    const int files = GENERATE(2, 3, 4, 5);
    const double width = GENERATE(0.1, 0.4, 1.0);
    stats::Random random(7);
    const auto noise = [&](int /*side*/, int /*file*/) {
        return std::exp(width * (random.uniform() - random.uniform()));
    };
    int apart = 0;
    for (int trial = 0; trial < 1000; ++trial) apart += stay_apart(files, noise) ? 1 : 0;
    CAPTURE(files, width);
    CHECK(apart <= 15);
}
