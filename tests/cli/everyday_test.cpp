#include <fmt/core.h>

#include "tests/support/catch.hpp"
#include "tests/support/costed.hpp"
#include "tests/support/sandbox.hpp"

namespace regress {

TEST_CASE("three commands are each set against the first, and ranked") {
    const Sandbox box;
    const Ran ran = box.run(
        "regress compare --run 'echo 10' --run 'echo 20' --run 'echo 5' --extract '([0-9]+)' --report "
        "r.json");
    CHECK(ran.status == 1);
    CHECK_THAT(ran.out, has("C: echo 5") && has("1     C     5.00") && has("2     A     10.0") &&
                            has("3     B     20.0"));
    const Ran saved = box.run("cat r.json");
    CHECK(saved.size("/sides") == 3);
    CHECK(saved.number("/results/1/side") == 2);
    CHECK(saved.number("/results/1/ratio") == 0.5);
    CHECK(box.run("regress report r.json").out == ran.out);
    CHECK_THAT(box.run("regress compare --run a --run b --run c --prepare x --prepare y").err,
               has("--prepare is given 2 times"));
}

TEST_CASE("three revisions of one command get rows of their own") {
    const Sandbox box;
    commit_costs(box, {"10", "10", "30"});
    const Ran ran = box.run(std::string("regress compare --rev HEAD~2 --rev HEAD~ --rev HEAD --format json") +
                            costed_build + costed_run);
    CHECK(ran.text("/results/0/params/side") == "B");
    CHECK(ran.text("/results/0/verdict") == "unchanged");
    CHECK(ran.text("/results/1/params/side") == "C");
    CHECK(ran.number("/results/1/ratio") == 3);
    CHECK(lines_in(box, "builds") == 3);
}

TEST_CASE("rows of different names are paired on request, in a file and in a live suite") {
    const Sandbox box;
    box.write("r.csv", "name,value\nsort/8,10\nsort/64,100\nstable_sort/8,10\nstable_sort/64,150\nother,1\n");
    for (const char* source : {"r.csv", "--run 'cat r.csv' --read csv"}) {
        const Ran ran =
            box.run(fmt::format("regress compare {} --pair sort --pair stable_sort --format json", source));
        REQUIRE(ran.size("/results") == 2);
        CHECK(ran.text("/results/1/name") == "[sort vs stable_sort]/64");
        CHECK(ran.number("/results/1/ratio") == 1.5);
    }
    box.write(
        "h.json",
        R"({"results": [{"command": "grep -r x", "times": [4, 4]}, {"command": "rg x", "times": [1, 1]}]})");
    CHECK_THAT(box.run("regress compare h.json --pair grep --pair ^rg").out,
               has("grep -r x vs rg x improved by a factor of 4"));
    CHECK_THAT(box.run("regress compare h.json").err, has("--pair"));
    CHECK_THAT(box.run("regress compare h.json --pair grep --pair ag").err, has("'ag' matches no benchmark"));
}

TEST_CASE("several values are taken from one run, each with its unit and direction") {
    const Sandbox box;
    const std::string sides =
        "regress compare --run 'echo 10 ms 100 qps' --run 'echo 10 ms 50 qps' --same-output --format json ";
    const Ran ran =
        box.run(sides + "--extract '([0-9]+) ms' --extract '(?P<rate>[0-9]+) qps' --unit ms --unit qps");
    CHECK(ran.text("/results/0/metric") == "value1");
    CHECK(ran.number("/results/0/a/median") == 0.01);
    CHECK(ran.text("/results/0/verdict") == "unchanged");
    CHECK(ran.text("/results/1/metric") == "rate");
    CHECK(ran.text("/results/1/verdict") == "regressed");
    CHECK_THAT(box.run(sides + "--extract '(?P<wall>1)' --extract '(0)'").err,
               has("another metric is called 'wall'"));
}

TEST_CASE("each named group is a value, and one unit serves only values that it fits") {
    const Sandbox box;
    const std::string sides =
        "regress compare --run 'echo 10 ms, rate 100' --run 'echo 10 ms, rate 50' --format json ";
    const Ran ran =
        box.run(sides + "--extract '(?P<t>[0-9]+) (?P<unit>m?s), rate (?P<r>[0-9]+)' --unit ms --unit qps");
    CHECK(ran.size("/results") == 2);
    CHECK(ran.text("/results/1/metric") == "r");
    CHECK(ran.text("/results/1/verdict") == "regressed");
    const std::string both = sides + "--extract '([0-9]+) ms' --extract 'rate ([0-9]+)' --unit ";
    for (const char* unit : {"ms", "qps"})
        CHECK_THAT(box.run(both + unit).err, has("give one for each value"));
    CHECK(box.run("regress run --runs 1 --run 'echo cpu 1 gpu 2' --extract 'cpu (.)' --extract 'gpu (.)' "
                  "--unit img/s")
              .status == 0);
}

TEST_CASE("a name after a number is no unit") {
    const Sandbox box;
    box.shell("seq 10 > a.bin; seq 99 > b.bin; cp a.bin old; cp b.bin new");
    for (const char* sides : {"--run 'wc -l a*' --run 'wc -l b*'", "--run 'wc -l old' --run 'wc -l new'"})
        CHECK(box.run(std::string("regress compare --extract '([0-9]+)' ") + sides).status == 1);
}

TEST_CASE("a change must reach the threshold's amount as well as its share") {
    const Sandbox box;
    const auto verdict = [&](const char* a, const char* b, const char* options) {
        box.write("a.csv", fmt::format("x,{},ns\n", a));
        box.write("b.csv", fmt::format("x,{},ns\n", b));
        const Ran live = box.run(fmt::format(
            "regress compare --run 'cat a.csv' --run 'cat b.csv' --read csv --format json {}", options));
        const Ran stored = box.run(fmt::format("regress compare a.csv b.csv --format json {}", options));
        CHECK(stored.text("/verdict") == live.text("/verdict"));
        return live.text("/verdict");
    };
    CHECK(verdict("0.4", "0.6", "") == "regressed");
    CHECK(verdict("0.4", "0.6", "--threshold 10ns") == "unchanged");
    CHECK(verdict("0.4", "11", "--threshold 10ns") == "regressed");
    CHECK(verdict("1000", "1070", "--threshold 10ns --threshold 10%") == "unchanged");
    CHECK(verdict("0.4", "0.6", "--threshold 1KiB") == "regressed");
    box.write("regress.toml", "[[thresholds]]\nname = 'x'\nthreshold = ['3%', '10ns']\n");
    CHECK(verdict("0.4", "0.6", "") == "unchanged");
    CHECK_THAT(box.run("regress compare a.csv b.csv --threshold 10nss").err,
               has("'10nss' is not a percentage, a time or a size"));
}

TEST_CASE("the size of a built file is a metric that needs no command") {
    const Sandbox box;
    const std::vector<std::string> ids = commit_costs(box, {"100", "100", "150", "150"});
    const std::string size =
        " --build 'mkdir out; head -c $(cat cost) /dev/zero > out/app' --format json --metric size:";
    const Ran ran = box.run("regress bisect --good " + ids[0] + size + "out/app");
    CHECK(ran.text("/culprits/0/commit") == ids[2]);
    CHECK(ran.number("/results/0/b/median") == 150);
    CHECK(box.run("regress run --runs 1" + size + "out").number("/results/0/a/median") == 150);
    CHECK_THAT(box.run("regress run" + size + "nothing").err,
               has("there is no 'nothing' to take the size of"));
}

TEST_CASE("the time of a build is taken on a clean copy every time") {
    const Sandbox box;
    commit_costs(box, {"1"});
    const Ran ran =
        box.run("regress run --runs 3 --build 'echo >> ~/builds; mkdir out' --metric build --format json");
    CHECK(ran.status == 0);
    CHECK(ran.size("/results/0/a/samples") == 3);
    CHECK(lines_in(box, "builds") >= 4);
    CHECK_THAT(box.run("regress run --run true --metric build").err, has("give --build too"));
}

TEST_CASE("a bisect finds where a command began to fail, always or now and then") {
    for (const char* period : {"1", "3"}) {
        const Sandbox box;
        box.write("test",
                  "case $(cat cost) in 0) exit 0;; skip) exit 125;; esac\n"
                  "echo >> ~/runs; test $(($(wc -l < ~/runs) % $(cat cost))) != 0\n");
        const std::vector<std::string> ids =
            commit_costs(box, {"0", "skip", "0", "0", period, period, period});
        const Ran ran = box.run(
            "regress bisect --run 'sh test' --metric failures --seed 1 --format json --good " + ids[0]);
        CHECK(ran.status == 1);
        REQUIRE(ran.size("/culprits") == 1);
        CHECK(ran.text("/culprits/0/commit") == ids[4]);
        CHECK_THAT(box.run("regress report").out, has("runs failed →"));
    }
}

TEST_CASE("regress report shows the last job, and a failed build's log is one command away") {
    const Sandbox box;
    commit_costs(box, {"1"});
    CHECK_THAT(box.run("regress report").err, has("no job has run"));
    const Ran failed = box.run("regress compare --rev HEAD --build 'seq 100; false' --run true");
    CHECK(failed.status == 3);
    CHECK(box.run("regress report").out == failed.out);
    CHECK(box.shell("$(regress report | grep -o -m1 'regress cache log [0-9a-f]*')") == box.shell("seq 100"));
    box.shell("regress cache clear --failures");
    CHECK_THAT(box.run("regress cache log").err, has("there is no log"));
}

TEST_CASE("many inconclusive rows are folded") {
    const Sandbox box;
    box.shell("for row in $(seq 40); do echo r$row,100; echo r$row,200; done > a.csv");
    const Ran ran = box.run("regress compare a.csv a.csv");
    CHECK_THAT(ran.out, has("35 more are inconclusive") && !has("r40"));
    CHECK_THAT(box.run("regress compare a.csv a.csv --all").out, has("r40"));
    CHECK_THAT(box.run("regress compare a.csv a.csv --format markdown").out, has("35 more inconclusive"));
}

TEST_CASE("a sliced pair is judged, and what slices would misjudge is refused") {
    const Sandbox box;
    const Ran ran = box.run(
        "regress compare --sliced --run 'echo 10' --run 'echo 20' --extract '([0-9]+)' --format json");
    CHECK(ran.number("/results/0/ratio") == 2);
    CHECK_THAT(ran.out, has("took turns"));
    CHECK_THAT(box.run("regress compare --sliced --run 'echo > out'").err, has("both write"));
    CHECK_THAT(box.run("regress compare --sliced --run true --prepare true").err,
               has("--sliced and --prepare do not mix"));
}

TEST_CASE("no report overwrites an input") {
    const Sandbox box;
    box.shell("echo a,1 > old.csv; mkdir new; echo a,2 > new/a.csv; ln -s old.csv link.csv; echo > c.txt");
    box.shell("regress record v1 --run true --runs 1 --report saved.json");
    const std::string before = box.fingerprint();
    for (const char* job :
         {"compare old.csv new --report new/a.csv", "compare --a old.csv --b new --output link.csv",
          "run --run 'cat old.csv' --report old.csv", "run --run cat --input old.csv --report ./old.csv",
          "run --run true -c c.txt --report c.txt", "report saved.json --report saved.json",
          "history old.csv --export old.csv"}) {
        CAPTURE(job);
        CHECK_THAT(box.run(std::string("regress ") + job).err, has("would overwrite"));
    }
    CHECK_THAT(box.run("regress compare --baseline v1 --report .regress/baselines/v1.json").err,
               has("lies among the baselines"));
    CHECK(box.fingerprint() == before);
}

}  // namespace regress
