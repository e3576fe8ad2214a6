#include "process/cpus.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;
using namespace regress::process;

namespace {

// The benchmarks here print their cost, so that no test depends on a clock.
Ran compare(const Sandbox& box, const std::string& options) {
    return box.run("regress compare --format json --extract '([0-9.]+)' " + options);
}

}  // namespace

TEST_CASE("two commands give the JSON and the exit code of the contract") {
    const Sandbox box;
    const Ran ran = compare(box, "--run 'echo 10' --run 'echo 11' --unit ms --seed 5");
    CHECK(ran.status == 1);
    CHECK(ran.number("/schema") == 1);
    CHECK(ran.text("/verdict") == "regressed");
    CHECK(ran.number("/runs") == 2 + 2 * ran.number("/results/0/a/n"));
    CHECK(ran.number("/seed") == 5);
    CHECK(ran.number("/machine/cores") >= 1);
    CHECK(ran.text("/results/0/device") == "cpu");
    CHECK(ran.text("/results/0/unit") == "s");
    CHECK(ran.text("/results/0/evidence") == "paired");
    CHECK(ran.number("/results/0/a/median") == Approx(0.010));
    CHECK(ran.number("/results/0/b/p90") == Approx(0.011));
    CHECK(ran.number("/results/0/ratio") == Approx(1.1));
    CHECK(ran.number("/results/0/interval/0") > 1);
    CHECK(ran.number("/results/0/interval/1") >= 1.1);
}

TEST_CASE("each verdict has its exit code") {
    const Sandbox box;
    const auto outcome = [&](const std::string& options) {
        const Ran ran = compare(box, "--run 'echo 10' " + options);
        return ran.text("/verdict") + " " + std::to_string(ran.status);
    };
    CHECK(outcome("--run 'echo 10.1'") == "unchanged 0");
    CHECK(outcome("--run 'echo 11' --threshold 20%") == "unchanged 0");
    CHECK(outcome("--run 'echo 9'") == "improved 0");
    CHECK(outcome("--run 'echo 9' --better higher") == "regressed 1");
    CHECK(outcome("--run 'echo 9' --unit img/s") == "regressed 1");
    CHECK(outcome("--run 'echo 11' --max-runs 6") == "inconclusive 0");
    CHECK(outcome("--run 'echo 11' --max-runs 6 --strict") == "inconclusive 4");
    CHECK(outcome("--run 'echo 1; exit 1'") == "failed 3");
    CHECK(outcome("--run 'echo {n}' --param n=11,none") == "regressed 1");
}

TEST_CASE("the recorded command repeats the order of runs") {
    const Sandbox box;
    const Ran first = compare(box, "--run 'echo 1 | tee -a log' --run 'echo 2 | tee -a log'");
    const std::string order = box.shell("cat log; rm log");
    CHECK(box.run(first.text("/command")).status == 1);
    CHECK(box.shell("cat log") == order);
}

TEST_CASE("warm-ups are not samples and a preparation precedes every run") {
    const Sandbox box;
    const Ran ran = compare(box,
                            "--prepare 'echo $V > ready' --env V=7 --run 'cat ready; rm ready; echo >> log' "
                            "--warmup 3 --max-runs 16");
    CHECK(ran.number("/results/0/a/n") == 5);
    CHECK(ran.number("/results/0/a/median") == 7);
    CHECK(box.shell("wc -l < log") == "16");
}

TEST_CASE("parameters multiply and stay text") {
    const Sandbox box;
    const Ran ran =
        compare(box, R"(--run 'printf %s {a}{b} | wc -c' --param 'a=x,$(touch no); y' --param b=1,22)");
    REQUIRE(ran.size("/results") == 4);
    CHECK(ran.text("/results/3/params") == R"({"a":"$(touch no); y","b":"22"})");
    CHECK(ran.number("/results/3/a/median") == 16);
    CHECK(box.shell("ls").empty());
}

TEST_CASE("peak memory is that of each child alone") {
    const Sandbox box;
    const Ran ran = box.run(
        "regress compare --format json --metric rss --metric cpu --max-runs 8 --run true "
        "--run 'dd if=/dev/zero of=/dev/null bs=64M count=1'");
    constexpr double mebibyte = 1 << 20;
    CHECK(ran.number("/results/0/b/median") > 64 * mebibyte);
    CHECK(ran.number("/results/0/a/p90") < (is_sanitized ? 64 : 32) * mebibyte);
    CHECK(ran.text("/results/1/metric") == "cpu");
}

TEST_CASE("a failed run shows its last lines and no time") {
    const Sandbox box;
    const Ran ran = box.run("regress compare --format json --run true --run 'seq 100; kill -ABRT $$'");
    CHECK(ran.status == 3);
    CHECK(ran.text("/results/0/ratio") == "null");
    CHECK_THAT(ran.err, has("side B") && has("signal 6") && has("| 100"));
    CHECK_THAT(compare(box, "--run 'echo no digits'").err, has("nothing that matches") && has("| no digits"));
    CHECK(box.run("regress compare --run 'sleep 600' --timeout 50ms").status == 3);
}

TEST_CASE("an interrupt prints what is known") {
    const Sandbox box;
    const Ran ran = compare(box,
                            "--warmup 0 --run 'echo 1; echo >> log; [ $(wc -l < log) -lt 7 ] || "
                            "{ kill -INT $PPID; sleep 600; }'");
    CHECK(ran.status == 130);
    CHECK(ran.text("/interrupted") == "true");
    CHECK(ran.number("/results/0/a/n") == 3);
}

TEST_CASE("a revision is set against the working tree and neither is touched") {
    const Sandbox box;
    box.shell("mkdir part; echo 10 > part/source");
    const std::string old = box.commit("old");
    box.shell("echo 12 > part/source; git add -A; echo 15 > part/source");
    const std::string before = box.fingerprint();

    const Ran ran = box.run(
        "cd part; regress compare --format json --extract '([0-9]+)' --rev HEAD "
        "--build 'cp source built; cp built {prefix}/' --run 'cat {prefix}/built'");
    CHECK(ran.number("/results/0/ratio") == Approx(1.5));
    CHECK(ran.text("/sides/0/commit") == old);
    CHECK(ran.number("/builds") == 2);
    CHECK(box.fingerprint() == before);
    CHECK(box.shell("ls ~/.cache/regress/work").empty());
}

TEST_CASE("two revisions share a driver from the user's checkout") {
    const Sandbox box;
    box.shell("echo 10 > cost");
    box.commit("old");
    box.shell("echo 5 > cost");
    box.commit("new");
    box.shell("echo 'cat cost' > driver; echo 99 > cost");
    CHECK(compare(box, R"(--rev HEAD~ --rev HEAD --run 'sh "$REGRESS_ROOT/driver"')")
              .number("/results/0/ratio") == 0.5);
}

TEST_CASE("two build commands are two sides") {
    const Sandbox box;
    const Ran ran = compare(box, "--build 'echo 1 > built' --build 'echo 2 > built' --run 'cat built'");
    CHECK(ran.number("/results/0/ratio") == 2);
    CHECK(box.shell("ls").empty());
}

TEST_CASE("a family is set against its reference") {
    const Sandbox box;
    const Ran ran =
        box.run("regress compare --format json --variant capture --filter rank2 --metric bytes_per_event");
    REQUIRE(ran.size("/results") == 4);
    CHECK(ran.status == 1);
    CHECK(ran.text("/results/0/name") == "capture/elementwise/rank2-inputs2");
    CHECK(ran.number("/results/0/ratio") == Approx(99.0 / 67));
}

TEST_CASE("with --fast a job needs fewer runs, keeps the budget and states its assumption") {
    const Sandbox box;
    const std::string sides = "--run 'echo 10' --run 'echo 11' --seed 1";
    const Ran fast = compare(box, sides + " --fast");
    CHECK(fast.status == 1);
    CHECK(fast.number("/results/0/ratio") == Approx(1.1));
    CHECK(fast.number("/runs") == 2 + fast.number("/results/0/a/n") + fast.number("/results/0/b/n"));
    CHECK(fast.number("/runs") < compare(box, sides).number("/runs"));
    CHECK_THAT(fast.text("/notes"), has("B is A times a constant"));
    for (const std::string format : {"text", "json", "markdown", "junit", "html", "csv"}) {
        // One side has no sample yet.
        const Ran cut = box.run("regress compare --fast --max-runs 3 --strict --run true --format " + format);
        CHECK(cut.status == 4);
    }
}

TEST_CASE("each run gets an environment of another size, unless the user fixes it") {
    const Sandbox box;
    const std::string run = "regress run --runs 20 --run 'echo ${#REGRESS_PADDING} >> sizes'";
    CHECK(std::stoi(box.shell(run + " > /dev/null; sort -u sizes | wc -l; rm sizes")) > 15);
    CHECK(box.shell(run + " --run-env REGRESS_PADDING= > /dev/null; sort -u sizes") == "0");
}

TEST_CASE("at once is refused on one CPU and with a preparation") {
    const Sandbox box;
    CHECK_THAT(
        box.run("regress compare --at-once --cpus " + std::to_string(current_cpu()) + " --run true").err,
        has("only one CPU"));
    CHECK_THAT(box.run("regress compare --at-once --prepare true --run true").err, has("do not mix"));
}

TEST_CASE("at once the sides meet each other and swap cores") {
    if (is_skipped(allowed_cpus().size() < 2 ? "it takes two CPUs" : "")) return;
    const Sandbox box;
    // Neither side can open the pipe without the other.
    const std::string both =
        "mkfifo pipe; regress compare --at-once --warmup 0 --timeout 60s --format json --extract '(\\d+)' ";
    const Ran ran = box.run(both +
                            "--run 'grep Cpus_allowed_list /proc/self/status >> cores; : < pipe; echo 10' "
                            "--run ': > pipe; echo 12'");
    CHECK(ran.text("/verdict") == "regressed");
    CHECK_THAT(ran.out, has("ran at once"));
    CHECK(box.shell("sort -u cores | wc -l") == "2");
    const Ran failed = box.run("regress compare --at-once --warmup 0 --run true --run false");
    CHECK(failed.status == 3);
    CHECK_THAT(failed.out, has("side B"));
}

TEST_CASE("runs can take their input from a file and end with an accepted exit code") {
    const Sandbox box;
    box.write("in-1", "10");
    box.write("in-2", "30");
    const std::string command =
        "regress run --runs 3 --run 'cat; exit 4' --extract '([0-9]+)' --format json ";
    const Ran ran = box.run(command + "--input 'in-{n}' --param n=1,2 --accept-exit 3 --accept-exit 4");
    CHECK(ran.status == 0);
    CHECK(ran.number("/results/0/a/mean") == 10);
    CHECK(ran.number("/results/1/a/mean") == 30);
    CHECK_THAT(box.run(command + "--input in-1 --accept-exit 3").text("/results/0/error"), has("status 4"));
    CHECK_THAT(box.run(command + "--input gone").text("/results/0/error"), has("its input 'gone'"));
    CHECK(box.run(command + "--accept-exit 256").status == 2);
}
