#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;

TEST_CASE("a baseline remembers what to run and judges it now") {
    const Sandbox box;
    box.shell(
        "git init -q; mkdir part; cd part; echo 10 > cost; regress record v1 --run 'cat cost' --extract "
        "'([0-9]+)'");
    const Ran same = box.run("regress compare --baseline v1 --format json");
    CHECK(same.status == 0);
    CHECK(same.text("/verdict") == "unchanged");

    const Ran slower = box.run("echo 12 > part/cost; regress compare --baseline v1 --format json");
    CHECK(slower.status == 1);
    CHECK(slower.text("/results/0/evidence") == "unpaired");
    CHECK(slower.number("/results/0/a/n") == 30);
    CHECK(slower.number("/results/0/ratio") == Approx(1.2));
}

TEST_CASE("a variant is judged against the recording of another") {
    const Sandbox box;
    box.shell(
        "regress record v1 --variant capture/sizes-only --metric bytes_per_event --filter rank4 --runs 3");
    const Ran ran =
        box.run("regress compare --baseline v1 --variant capture/object-copy --runs 3 --format json");
    CHECK(ran.status == 1);
    CHECK(ran.number("/results/0/ratio") == Approx(211.0 / 99));
}

TEST_CASE("what a baseline lacks is added and never a pass by itself") {
    const Sandbox box;
    box.shell("regress record v1 --run 'echo {n}' --param n=1,2 --extract '([0-9]+)' --runs 3");
    CHECK(box.run("regress compare --baseline v1 --param n=2,3 --format json").text("/results/1/verdict") ==
          "added");
    const Ran unmatched = box.run("regress compare --baseline v1 --param n=3");
    CHECK(unmatched.status == 2);
    CHECK_THAT(unmatched.err, has("holds nothing to compare"));
}

TEST_CASE("a failed recording keeps the old baseline") {
    const Sandbox box;
    box.shell("regress record v1 --run true --runs 2");
    const std::string before = box.fingerprint();
    CHECK(box.run("regress record v1 --run false").status == 3);
    CHECK(box.fingerprint() == before);
}

TEST_CASE("run gives side A alone and stores nothing") {
    const Sandbox box;
    const Ran ran = box.run("regress run --variant capture/two-memcpy --runs 2 --format json");
    CHECK(ran.status == 0);
    CHECK(ran.size("/results") == 3);
    CHECK(ran.size("/results/0/a/samples") == 2);
    CHECK_THAT(ran.out, !has("\"b\""));
    CHECK(box.fingerprint().empty());
}

namespace {

constexpr const char* judge_v1 = "regress compare --baseline v1 --runs 3 --format json";
constexpr const char* record_v1 = "regress record v1 --runs 3 --extract '([0-9]+)' ";

// A program that prints a number: its own, times $SPEED, plus that of the file `extra` if there is one.
std::string compile_printing(int number, const std::string& more = "") {
    return R"(printf '#include <cstdio>\n#include <cstdlib>\n#include <fstream>\n[[gnu::weak]] int own() { return )" +
           std::to_string(number) +
           R"(; }\nint main() { int extra = 0; std::ifstream("extra") >> extra; auto* s = getenv("SPEED"); printf("%%d", own() * (s ? atoi(s) : 1) + extra); }')" +
           " | c++ -x c++ - -o bench " + more + "; ";
}

}  // namespace

TEST_CASE("a baseline's revision is built and run again, never today's code in its place") {
    const Sandbox box;
    box.write("cost", "100");
    box.commit("old");
    box.shell(std::string(record_v1) +
              "--build 'cp cost {prefix}/c' --run 'echo $(($(cat {prefix}/c) * ${SPEED:-1}))'; regress cache "
              "clear");

    // The machine is now twice as slow, which is no regression.
    const Ran drifted = box.run(std::string("SPEED=2 ") + judge_v1);
    CHECK(drifted.status == 0);
    CHECK(drifted.text("/results/0/evidence") == "paired");
    CHECK(drifted.number("/results/0/drift") == 2);
    CHECK(box.run(std::string("SPEED=2 ") + judge_v1 + " --stored").status == 1);
    CHECK_THAT(box.run(std::string("SPEED=2 ") + judge_v1 + " --stored --explain").out,
               has("could not be profiled"));

    box.write("cost", "110");
    box.commit("slower");
    const Ran slower = box.run(std::string("SPEED=2 ") + judge_v1);
    CHECK(slower.status == 1);
    CHECK(slower.number("/results/0/ratio") == Approx(1.1));
}

TEST_CASE("a kept executable runs again unless it would use something of today's") {
    const Sandbox box;
    box.shell(compile_printing(100) + record_v1 + "--run ./bench");
    const Ran rebuilt = box.run(compile_printing(120) + "SPEED=3 " + judge_v1);
    CHECK(rebuilt.text("/results/0/evidence") == "paired");
    CHECK(rebuilt.number("/results/0/ratio") == Approx(1.2));
    CHECK(rebuilt.number("/results/0/drift") == 3);

    // No word of the command names this file.
    const Ran sample = box.run(std::string("echo 80 > extra; ") + judge_v1);
    CHECK(sample.text("/results/0/evidence") == "unpaired");
    CHECK(sample.number("/results/0/ratio") == 2);
    CHECK_THAT(sample.text("/notes"), has("it would use extra"));

    const Ran lost = box.run(std::string("rm -r extra .regress/baselines/kept; ") + judge_v1);
    CHECK(lost.number("/results/0/ratio") == Approx(1.2));
    CHECK_THAT(lost.text("/notes"), has("not here"));
}

TEST_CASE("a log that each run writes does not count as changed code") {
    const Sandbox box;
    box.shell(
        R"(printf '#include <cstdio>\nint main(int, char** v) { fputs("x", fopen(v[1], "a")); puts("7"); }' | c++ -x c++ - -o bench)");
    box.shell(std::string(record_v1) + "--run './bench ../log'");
    CHECK(box.run(judge_v1).text("/results/0/evidence") == "paired");
}

TEST_CASE("a kept executable is not run with today's library") {
    const Sandbox box;
    const auto library = [](int number) {
        return "echo 'int own() { return " + std::to_string(number) +
               "; }' | c++ -x c++ - -shared -o ~/libown.so; ";
    };
    box.shell(
        library(100) +
        R"(printf '#include <cstdio>\nint own(); int main() { printf("%%d", own()); }' | c++ -x c++ - -o bench -L ~ -lown -Wl,-rpath,"$HOME"; )" +
        record_v1 + "--run ./bench");
    const Ran ran = box.run(library(150) + judge_v1);
    CHECK(ran.status == 1);
    CHECK_THAT(ran.text("/notes"), has("libown.so"));
}

TEST_CASE("a revision that reaches today's files, or none of its own, is not trusted") {
    const std::string run = GENERATE(as<std::string>(), R"('cat "$REGRESS_ROOT/cost"')", "'sh wrapper'",
                                     "'cat ~/cost'", "'sh ignoring'");
    const Sandbox box;
    box.write("wrapper", "cat '" + box.project().string() + "/cost'");
    box.write("ignoring", "cat built");
    box.shell("echo built > .gitignore; echo 100 | tee cost built ~/cost");
    box.commit("old");
    box.shell(record_v1 + ("--run " + run));
    const Ran ran = box.run(std::string("echo 150 | tee cost built > ~/cost; ") + judge_v1);
    INFO(run);
    CHECK(ran.status == 1);
    CHECK(ran.text("/results/0/evidence") == "unpaired");
    CHECK_THAT(ran.text("/notes"), has("Stored numbers stood in"));
}

TEST_CASE("repeated recordings of the same code teach an allowance, and those of other code do not") {
    const Sandbox box;
    box.write("bench", "echo $SPEED");
    for (const std::string speed : {"100", "108", "97", "104"})
        box.shell("SPEED=" + speed + " " + record_v1 + "--run 'sh bench'");
    const Ran within = box.run(std::string("SPEED=114 ") + judge_v1);
    CHECK(within.status == 0);
    CHECK(within.number("/results/0/allowance") == Approx(0.295).margin(0.01));
    CHECK(box.run(std::string("SPEED=150 ") + judge_v1).status == 1);

    box.shell(std::string("echo 'echo 20' > bench; ") + record_v1 + "--run 'sh bench'");
    CHECK(box.run(judge_v1).number("/results/0/allowance") == within.number("/results/0/allowance"));
}

TEST_CASE("one name holds a recording for each platform, to list, show and delete") {
    const Sandbox box;
    box.shell(std::string("for p in 1 2 3 4 5 6; do N=${p}00 ") + record_v1 +
              "--run 'echo $N' --platform p$p & done; wait");
    CHECK(box.run("regress baseline list --format json").size("/baselines/0/recordings") == 6);
    CHECK(box.run(std::string("N=300 ") + judge_v1 + " --platform p2").number("/results/0/ratio") == 1.5);
    CHECK_THAT(box.run(judge_v1 + std::string(" --platform p7")).err, has("no recording for 'p7'"));
    CHECK_THAT(box.shell("regress baseline show v1 --platform p4"), has("400") && !has("p5"));

    box.shell("for p in 1 2 3 4 5; do regress baseline delete v1 --platform p$p; done");
    box.shell(R"(sed -i 's/"cpu": "[^"]*",/"cpu": "Another",/' .regress/baselines/v1.json)");
    const Ran foreign = box.run(std::string("N=600 ") + judge_v1);
    CHECK_THAT(foreign.text("/notes"), has("different machine"));
    CHECK(foreign.text("/differences/0/a") == "Another");
    CHECK(box.run("N=600 regress ci --baseline v1").status == 3);

    box.shell(
        "sed 's/\"baseline_version\": 4/\"baseline_version\": 5/' .regress/baselines/v1.json > "
        ".regress/baselines/new.json");
    CHECK(box.run("regress baseline delete new").status == 2);
    CHECK_THAT(box.shell("regress baseline list"), has("upgrade regress") && has("p6"));
    CHECK(box.shell("regress baseline delete v1 >&2; ls .regress/baselines") == "new.json");
}

TEST_CASE("a table's row that a changed column parts from its recording is no pass") {
    const Sandbox box;
    box.write("rows", "name,threads,time_ms\nsort,1,10\nsort,2,6\n");
    box.shell("regress record v1 --run 'cat rows' --read auto --runs 3");
    box.write("rows", "name,threads,time_ms\nsort,1,10\nsort,3,60\n");
    const Ran ran = box.run("regress compare --baseline v1 --runs 3 --format json");
    CHECK(ran.status == 3);
    CHECK_THAT(ran.text("/results/2/error"), has("no row matches it") && has("regress record v1"));
}
