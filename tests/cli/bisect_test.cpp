#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;

namespace {

// One commit for each cost. A commit whose cost is no number does not build. Gives their ids.
std::vector<std::string> make_history(const Sandbox& box, const std::vector<std::string>& costs) {
    std::vector<std::string> ids;
    for (const std::string& cost : costs) {
        box.shell("echo " + cost + " > cost");
        ids.push_back(box.commit("Step " + std::to_string(ids.size())));
    }
    return ids;
}

Ran bisect(const Sandbox& box, const std::string& good, const std::string& options = "--format json") {
    return box.run("regress bisect --good " + good +
                   " --build 'echo >> ~/builds; grep [0-9] cost > built || { echo syntax error; false; }'"
                   " --run 'cat built' --extract '([0-9]+)' " +
                   options);
}

}  // namespace

TEST_CASE("bisect names the commit and leaves the repository alone") {
    const Sandbox box;
    const auto ids = make_history(box, {"10", "10", "10", "10", "10", "12", "12", "12", "12"});
    box.shell("echo 99 > cost");
    const std::string before = box.fingerprint();

    const Ran ran = bisect(box, ids[0]);
    CHECK(ran.status == 1);
    REQUIRE(ran.size("/culprits") == 1);
    CHECK(ran.text("/culprits/0/kind") == "commit");
    CHECK(ran.text("/culprits/0/commit") == ids[5]);
    CHECK(ran.size("/culprits/0/candidates") == 1);
    CHECK(ran.number("/culprits/0/ratio") == Approx(1.2));
    CHECK(ran.number("/culprits/0/explained") == Approx(1).margin(0.01));
    CHECK(ran.text("/builds") == box.shell("wc -l < ~/builds"));
    CHECK(ran.number("/builds") == 5);
    CHECK(box.fingerprint() == before);
    CHECK(box.shell("ls ~/.cache/regress/work").empty());

    CHECK_THAT(bisect(box, ids[0], "").out, has(ids[5]) && has("Step 5") && has("Test <") &&
                                                has("regressed by 20.0%") && has("about 100%"));
}

TEST_CASE("bisect blames nobody when the ends are equal") {
    const Sandbox box;
    const Ran ran = bisect(box, make_history(box, {"10", "20", "10"})[0]);
    CHECK(ran.status == 0);
    CHECK(ran.text("/verdict") == "unchanged");
    CHECK(ran.size("/culprits") == 0);
    CHECK(ran.number("/builds") == 2);
}

TEST_CASE("bisect finds a speed-up") {
    const Sandbox box;
    const auto ids = make_history(box, {"10", "10", "5", "5"});
    const Ran ran = bisect(box, ids[0]);
    CHECK(ran.status == 0);
    CHECK(ran.text("/verdict") == "improved");
    CHECK(ran.text("/culprits/0/commit") == ids[2]);
}

TEST_CASE("bisect stops at once when an end does not build") {
    const Sandbox box;
    const Ran ran = bisect(box, make_history(box, {"broken", "10", "12"})[0]);
    CHECK(ran.status == 3);
    CHECK(ran.number("/builds") == 1);
    CHECK_THAT(ran.err, has("| syntax error"));
}

TEST_CASE("bisect lists the candidates that a broken commit leaves") {
    const Sandbox box;
    const auto ids = make_history(box, {"10", "10", "broken", "12", "12"});
    const Ran ran = bisect(box, ids[0]);
    REQUIRE(ran.size("/culprits/0/candidates") == 2);
    CHECK(ran.text("/culprits/0/candidates/0") == ids[2]);
    CHECK(ran.text("/culprits/0/candidates/1") == ids[3]);
    CHECK(ran.text("/skipped/0/commit") == ids[2]);
}

TEST_CASE("bisect out of budget is inconclusive and names no culprit") {
    const Sandbox box;
    const Ran ran =
        bisect(box, make_history(box, {"10", "10", "12", "12"})[0], "--format json --max-runs 30");
    CHECK(ran.status == 4);
    CHECK(ran.size("/culprits") == 0);
    CHECK(ran.number("/runs") <= 30);
}
