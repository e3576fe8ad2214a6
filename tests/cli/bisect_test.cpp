#include "tests/support/catch.hpp"
#include "tests/support/costed.hpp"

using namespace regress;

TEST_CASE("bisect names the commit and leaves the repository alone") {
    const Sandbox box;
    const auto ids = commit_costs(box, {"10", "10", "10", "10", "10", "12", "12", "12", "12"});
    box.shell("echo 99 > cost");
    const std::string before = box.fingerprint();

    const Ran ran = bisect_costs(box, ids[0]);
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
    CHECK_THAT(ran.err, has("8 suspects left, about ") && has("likeliest is "));
    CHECK(box.run(ran.text("/culprits/0/check") + " --format json").number("/results/0/ratio") ==
          Approx(1.2));

    CHECK_THAT(bisect_costs(box, ids[0], "").out, has(ids[5]) && has("Step 5") && has("Test <") &&
                                                      has("regressed by 20.0%") && has("about 100%") &&
                                                      has("█ ←") && has("Check: regress compare --rev"));
}

TEST_CASE("bisect blames nobody when the ends are equal") {
    const Sandbox box;
    const Ran ran = bisect_costs(box, commit_costs(box, {"10", "20", "10"})[0]);
    CHECK(ran.status == 0);
    CHECK(ran.text("/verdict") == "unchanged");
    CHECK(ran.size("/culprits") == 0);
    CHECK(ran.number("/builds") == 2);
}

TEST_CASE("bisect finds a speed-up") {
    const Sandbox box;
    const auto ids = commit_costs(box, {"10", "10", "5", "5"});
    const Ran ran = bisect_costs(box, ids[0]);
    CHECK(ran.status == 0);
    CHECK(ran.text("/verdict") == "improved");
    CHECK(ran.text("/culprits/0/commit") == ids[2]);
}

TEST_CASE("bisect stops at once when an end does not build") {
    const Sandbox box;
    const Ran ran = bisect_costs(box, commit_costs(box, {"broken", "10", "12"})[0]);
    CHECK(ran.status == 3);
    CHECK(ran.number("/builds") == 1);
    CHECK_THAT(ran.err, has("| syntax error"));
}

TEST_CASE("bisect lists the candidates that a broken commit leaves") {
    const Sandbox box;
    const auto ids = commit_costs(box, {"10", "10", "broken", "12", "12"});
    const Ran ran = bisect_costs(box, ids[0]);
    REQUIRE(ran.size("/culprits/0/candidates") == 2);
    CHECK(ran.text("/culprits/0/candidates/0") == ids[2]);
    CHECK(ran.text("/culprits/0/candidates/1") == ids[3]);
    CHECK(ran.text("/skipped/0/commit") == ids[2]);
}

TEST_CASE("bisect out of budget is inconclusive and names no culprit") {
    const Sandbox box;
    const Ran ran =
        bisect_costs(box, commit_costs(box, {"10", "10", "12", "12"})[0], "--format json --max-runs 11");
    CHECK(ran.status == 4);
    CHECK(ran.size("/culprits") == 0);
    CHECK(ran.number("/runs") <= 11);
}

TEST_CASE("bisect does not try what --skip names, and routes around exit 125") {
    const Sandbox box;
    const auto ids = commit_costs(box, {"10", "10", "10", "12", "12", "125", "12"});
    const Ran ran = box.run("regress bisect --format json --good " + ids[0] + " --skip " + ids[1] + ".." +
                            ids[3] + " --skip " + ids[4] +
                            R"( --run 'git rev-parse HEAD >> ~/ran; grep -v 125 cost || exit 125')"
                            " --extract '([0-9]+)'");
    CHECK(ran.size("/culprits/0/candidates") == 5);
    CHECK(ran.text("/culprits/0/candidates/0") == ids[2]);
    CHECK_THAT(ran.text("/skipped/0/error"), has("status 125"));
    CHECK_THAT(box.shell("cat ~/ran"), !has(ids[2]) && !has(ids[3]) && !has(ids[4]));
}

TEST_CASE("a run past the timeout counts as at least that slow") {
    const Sandbox box;
    const auto ids = commit_costs(box, {"10", "hangs", "hangs"});
    const std::string command =
        "regress bisect --format json --run 'grep [0-9] cost || exec tail -f cost' --alpha 0.3 --warmup 0"
        " --extract '([0-9]+)' --timeout 300ms --good ";
    const Ran ran = box.run(command + ids[0]);
    CHECK(ran.status == 1);
    CHECK(ran.text("/culprits/0/commit") == ids[1]);
    CHECK(ran.text("/culprits/0/confirmation/timed_out") == "true");
    CHECK_THAT(box.run(command + ids[1]).err, has("both ends") && has("--timeout"));
}

TEST_CASE("bisect names each of several culprits, and says when a change is gradual") {
    const Sandbox box;
    std::vector<std::string> costs;
    costs.reserve(16);
    for (int i = 0; i < 16; ++i)
        costs.push_back(std::to_string((1000 + 6 * i) * (i < 3 ? 1 : 2) * (i < 11 ? 2 : 3)));
    const auto ids = commit_costs(box, costs);
    const Ran ran = bisect_costs(box, ids[0]);
    REQUIRE(ran.size("/culprits") == 2);
    CHECK(ran.text("/culprits/0/commit") == ids[3]);
    CHECK(ran.number("/culprits/0/ratio") == Approx(2).epsilon(0.01));
    CHECK(ran.text("/culprits/1/commit") == ids[11]);
    CHECK(ran.number("/culprits/1/ratio") == Approx(1.5).epsilon(0.01));
    CHECK(ran.text("/searches/0/rest") == "creep");
    CHECK(ran.number("/searches/0/rest_ratio") == Approx(1.078).epsilon(0.01));
}

TEST_CASE("benchmarks share their builds, and an improver is not among the culprits") {
    const Sandbox box;
    const auto ids =
        commit_costs(box, {"10 10 10 10", "10 10 10 10", "13 12 10 10", "13 12 10 10", "13 12 5 10"});
    const Ran ran =
        box.run("regress bisect --format json --good " + ids[0] + costed_build +
                R"( --run 'cut -d" " -f{field} built' --param field=1,2,3,4 --extract '([0-9]+)')");
    CHECK(ran.status == 1);
    REQUIRE(ran.size("/culprits") == 1);
    CHECK(ran.text("/culprits/0/commit") == ids[2]);
    CHECK(ran.number("/culprits/0/other_effects/0/ratio") == Approx(1.2));
    CHECK(ran.text("/other_changes/0/commit") == ids[4]);
    CHECK(ran.text("/results/3/verdict") == "unchanged");
    CHECK(lines_in(box, "builds") == 5);
}

TEST_CASE("a slowdown that was undone is reported as such, and the one that remains is named") {
    const Sandbox box;
    const std::string undone_cost = GENERATE("12", "30");
    box.write("a", "10");
    box.write("b", "10");
    std::vector<std::string> ids;
    for (int step = 0; step <= 24; ++step) {
        box.write("step", std::to_string(step));
        if (step == 5 || step == 16) box.write("a", step == 5 ? undone_cost : "10");
        if (step == 21) box.write("b", "12");
        ids.push_back(box.commit("Step"));
    }
    const Ran ran = box.run(
        "regress bisect --good HEAD~24 --run 'echo $(($(cat a) * $(cat b)))' --extract '([0-9]+)' --format "
        "json");
    REQUIRE(ran.size("/culprits") == 1);
    CHECK(ran.text("/culprits/0/commit") == ids[21]);
    CHECK(ran.number("/culprits/0/explained") == Approx(1).margin(0.01));
    CHECK(ran.text("/other_changes/0/commit") == ids[5]);
    CHECK(ran.text("/other_changes/0/undone_by") == ids[16]);
}

TEST_CASE("one stray timeout does not end the search") {
    const Sandbox box;
    box.write("bench.sh",
              "if [ $1 = 3 ]; then echo >> ~/runs; [ $(wc -l < ~/runs) = " + std::to_string(GENERATE(2, 3)) +
                  " ] && sleep 60; fi\n"
                  "echo $((100 + 30 * ($1 >= 3) + 30 * ($1 >= 5)))");
    const Ran ran = box.run(
        "regress bisect $(seq -f --over=%g 6) --run 'sh bench.sh {value}' --extract '([0-9]+)' --timeout 2s "
        "--format json");
    CHECK(ran.size("/culprits") == 2);
}

TEST_CASE("the printed check of a build with several lines can be pasted") {
    const Sandbox box;
    const std::string good = commit_costs(box, {"100", "100", "200"}).front();
    const Ran ran = box.run("regress bisect --good " + good + " --build 'cp cost copy\ncp copy built'" +
                            costed_run + "| sed -n 's/^Check: //p' > ~/check; bash ~/check");
    CHECK(ran.status == 1);
}

TEST_CASE("the chart holds what was measured, and nothing where there is no ratio") {
    const Sandbox box;
    const Ran ran = bisect_costs(box, commit_costs(box, {"100", "100", "150", "150"}).front());
    const std::string last = "/searches/0/measured/" + std::to_string(ran.size("/searches/0/measured") - 1);
    CHECK(ran.number(last + "/ratio") == Approx(1.5));
    CHECK(ran.number(last + "/interval/0") <= ran.number(last + "/ratio"));

    const Ran from_zero = bisect_costs(box, commit_costs(box, {"0", "0", "1", "1"}).front());
    CHECK(from_zero.size("/culprits") == 1);
    CHECK(from_zero.size("/searches/0/measured") == 0);
}

TEST_CASE("values that never vary take few runs, and each culprit is announced") {
    const Sandbox box;
    const auto ids = commit_costs(box, {"10", "10", "20", "20", "20", "25", "25"});
    // The search spends more runs where builds cost more than runs. By this clock only the runs cost
    // anything.
    const Ran first = box.run(
        "export REGRESS_CLOCK=~/clock; touch ~/clock; regress bisect --good " + ids[0] + costed_build +
        " --run 'echo >> ~/clock; cat built' --extract '([0-9.]+)' --first --format json");
    CHECK(first.size("/culprits") == 1);
    CHECK(first.number("/runs") <= 35);
    CHECK(first.text("/searches/0/rest") == "open");
    CHECK(first.number("/searches/0/rest_ratio") == Approx(1.25));
    const Ran both = bisect_costs(box, ids[0]);
    CHECK(both.size("/culprits") == 2);
    CHECK_THAT(both.err, has("Confirmed a change at " + ids[2].substr(0, 10)) &&
                             has("Confirmed a change at " + ids[5].substr(0, 10)));
}
