// What a bisect spends, and in which order it answers.
#include <fmt/core.h>

#include <cmath>
#include <set>

#include "tests/support/catch.hpp"
#include "tests/support/costed.hpp"
#include "workflows/bisect/time_left.hpp"

using namespace regress;

namespace {

// A run takes a second by the clock, and a build as many as asked. The command writes its own profile, in
// which `scan` takes what the file says.
std::string clocked_job(const std::string& good, int seconds_a_build) {
    return fmt::format(
        "export REGRESS_CLOCK=~/clock; touch ~/clock; regress bisect --format json --good {} "
        "--build 'echo >> ~/builds; head -c {}000 /dev/zero >> ~/clock' --unit ms --extract 'took ([0-9]+)' "
        R"(--run 'head -c 1000 /dev/zero >> ~/clock; echo >> ~/runs; n=$(sed -n "s/.*return \([0-9]*\);.*scan/\1/p" lib.c); )"
        R"(printf "main;scan $n\nmain;print 10\n" > {{profile}}; echo took $((n + 10))' )",
        good, seconds_a_build);
}

// Each of 64 commits edits `print`, but for one that slows `scan`.
std::vector<std::string> commit_library(const Sandbox& box, int culprit) {
    std::vector<std::string> ids;
    for (int step = 0; step <= 64; ++step) {
        box.write(
            "lib.c",
            fmt::format(
                "int scan(void) {{\n    return {}; // scan\n}}\n\nint print(void) {{\n    return {};\n}}\n",
                step < culprit ? 10 : 30, step == culprit ? step - 1 : step));
        ids.push_back(box.commit("Step " + std::to_string(step)));
    }
    return ids;
}

}  // namespace

TEST_CASE("a plain change takes single runs, and the job says what it will cost") {
    const Sandbox box;
    const auto ids = commit_library(box, 23);
    const Ran ran = box.run(clocked_job(ids[0], 1));
    CHECK(ran.status == 1);
    CHECK(ran.text("/culprits/0/commit") == ids[23]);
    CHECK(ran.number("/results/0/ratio") == Approx(2).epsilon(0.01));
    CHECK(ran.number("/runs") == lines_in(box, "runs"));
    CHECK(ran.number("/runs") <= 28);
    CHECK(ran.number("/builds") == 8);
    CHECK_THAT(ran.err, has("That should take about 6 builds and ") && !has("Profiling"));
    CHECK_THAT(ran.text("/searches/0/measured"), has(ids[22]) && has(ids[23]));
}

TEST_CASE("where builds are dear, the commits that edit the slower function are tried first") {
    const Sandbox box;
    const auto ids = commit_library(box, 23);
    const std::string job = clocked_job(ids[0], 600) + "--explain ";
    const Ran cut_short = box.run(job + "--max-runs 14");
    CHECK(cut_short.status == 4);
    CHECK_THAT(cut_short.err, has("The change seems to lie in scan"));
    const Ran ran = box.run(job);
    CHECK(ran.text("/culprits/0/commit") == ids[23]);
    CHECK_THAT(ran.err, !has("Profiling the ends"));
    CHECK(lines_in(box, "builds") == 4);

    box.shell("rm -r ~/.cache/regress");
    CHECK(box.run(job + "--no-guess").number("/builds") == 8);
}

TEST_CASE("a culprit's hunks are named before the search for the rest goes on") {
    const Sandbox box;
    const auto ids = commit_costs(box, {"10", "10", "30", "30", "30", "36", "36"});
    const Ran ran = bisect_costs(box, ids[0], "--hunks --format json");
    REQUIRE(ran.size("/culprits") == 2);
    CHECK(ran.err.find("It comes from cost:1") <
          ran.err.find("Confirmed a change at " + ids[5].substr(0, 10)));
    CHECK(ran.size("/culprits/0/hunks") == 1);
    CHECK(ran.size("/culprits/1/hunks") == 1);
    CHECK(ran.number("/culprits/0/explained") == Approx(std::log(3) / std::log(3.6)).margin(0.01));
    CHECK(ran.number("/searches/0/rest_ratio") == Approx(1).margin(0.01));
}

TEST_CASE("one outlier sets neither a point of the chart nor the rest") {
    const Sandbox box;
    box.write("value.sh", R"(case $1 in 1|2|3|4) b=2600 ;; 5) b=1900; touch ~/seen ;; *) b=22300 ;; esac
                             [ $1 = 1 ] && [ -e ~/seen ] && mkdir ~/once 2>/dev/null && b=5200
                             echo >> ~/runs; echo took $((b + b * ($(wc -l < ~/runs) * 7 % 11) / 400)))");
    const std::string how = GENERATE("", "--first", "--thorough");
    const Ran ran = box.run(
        "regress bisect --seed 1 $(seq -f '--over %g' 8) --run 'sh value.sh {value}' "
        "--extract 'took ([0-9]+)' --format json " +
        how);
    CHECK(ran.text("/culprits/0/value") == "6");
    CHECK(ran.number("/searches/0/rest_ratio") == Approx(19.0 / 26).margin(0.05));
    for (std::size_t at = 0; at < ran.size("/searches/0/measured"); ++at)
        CHECK(ran.number(fmt::format("/searches/0/measured/{}/ratio", at)) > 0.65);
}

TEST_CASE("a second slowdown is found although an earlier speed-up cancels it") {
    const Sandbox box;
    const auto ids = commit_costs(box, {"20", "20", "10", "10", "10", "20", "20", "40", "40"});
    const Ran ran = bisect_costs(box, ids[0]);
    REQUIRE(ran.size("/culprits") == 2);
    CHECK(std::set{ran.text("/culprits/0/commit"), ran.text("/culprits/1/commit")} ==
          std::set{ids[5], ids[7]});
    CHECK(ran.text("/searches/0/rest") == "offset");
}

TEST_CASE("with --first, a culprit that is larger than the change does not explain just all of it") {
    const Sandbox box;
    const auto costs = GENERATE(std::vector<std::string>{"100", "50", "50", "200", "200"},
                                std::vector<std::string>{"100", "100", "300", "300", "120"});
    const Ran ran = bisect_costs(box, commit_costs(box, costs)[0], "--first --format json");
    CHECK(ran.number("/culprits/0/explained") > 1.9);
    CHECK(ran.text("/searches/0/rest") == "offset");
}

TEST_CASE("commits that time out are not to blame if the bad end does not") {
    const Sandbox box;
    const auto ids = commit_costs(box, {"10", "10", "hangs", "10", "20"});
    const Ran ran = box.run(
        "regress bisect --format json --run 'grep [0-9] cost || exec tail -f cost' --alpha 0.3 --extract "
        "'([0-9]+)' --timeout 200ms --good " +
        ids[0]);
    REQUIRE(ran.size("/culprits") == 1);
    CHECK(ran.text("/culprits/0/commit") == ids[4]);
}

TEST_CASE("a gate's culprit gets no share of what the uncommitted changes cost") {
    const Sandbox box;
    box.write("regress.toml", "run = 'cat cost'\nextract = '([0-9]+)'\n");
    const auto ids = commit_costs(box, {"10", "10", "20", "20"});
    const Ran ran = box.run("echo 40 > cost; regress ci --bisect --format json --against " + ids[0]);
    CHECK(ran.text("/culprits/0/commit") == ids[2]);
    CHECK(ran.number("/culprits/0/explained") == Approx(0.5).margin(0.02));
    CHECK_THAT(ran.text("/notes"), has("uncommitted changes make a further difference"));
}

TEST_CASE("an estimate of the time left grows while the search gets no nearer") {
    bisect::TimeLeft left;
    for (int second = 0; second < 200; ++second) {
        left.expect(25);
        left.spend(1);
    }
    CHECK(left.seconds() == 200);
    left.expect(10);
    CHECK(left.seconds() == 10);
}

TEST_CASE("a change that looks plain only after the search in pairs is not searched again") {
    const Sandbox box;
    std::vector<std::string> ids;
    for (int step = 0; step <= 4; ++step) {
        box.write("cost", step > 2 ? "1080" : "1000");
        box.write("step", std::to_string(step));
        ids.push_back(box.commit("Step " + std::to_string(step)));
    }
    const int seed = GENERATE(range(1, 7));
    const Ran ran =
        box.run(fmt::format("regress bisect --good HEAD~4 --seed {} --format json --unit ms --extract "
                            "'([0-9]+)' --run 'echo >> ~/runs; "
                            "n=$(wc -l < ~/runs); echo $(($(cat cost) + n * n * 7919 % 1009 % 30))'",
                            seed));
    INFO(ran.err);
    CHECK(ran.status == 1);
    CHECK(ran.text("/culprits/0/commit") == ids[3]);
}
