#include "measure/suite_runner.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/costed.hpp"
#include "util/files.hpp"

using namespace regress;
using namespace regress::measure;

namespace {

// Prints Google Benchmark's table for the names and times in a file, as far as its filter asks.
void write_harness(const Sandbox& box) {
    write_file(box.home() / "harness", R"(pattern=${2:-.*}
echo 'a warning {"benchmarks"' >&2
echo 'Benchmark Time CPU Iterations'
tr ' =' '\n ' < "$1" | while read -r name time; do
    echo "$name" | grep -qE -- "${pattern#--benchmark_filter=}" || continue
    echo "$name" >> ~/measured
    echo "$name $time ns 1 ns 100"
done
)");
}

int times_measured(const Sandbox& box, const std::string& name) {
    return std::stoi(box.shell("grep -cxF '" + name + "' ~/measured"));
}

}  // namespace

TEST_CASE("each benchmark of a suite is paired, and later runs cover only the undecided") {
    const Sandbox box;
    write_harness(box);
    box.shell(
        "echo 'slower(1)=10 same=10 gone=1' > old; echo 'slower(1)=20 same=10 new=1' > new; cp ~/harness .");
    const std::string tail = GENERATE("", " {filter} | cat", " {filter} > {output}");
    const Ran ran = box.run("regress compare --format json --read auto --run 'sh harness old" + tail +
                            "' --run 'sh harness new" + tail + "'");
    CHECK(ran.status == 1);
    CHECK(ran.text("/results/0/name") == "slower(1)");
    CHECK(ran.number("/results/0/ratio") == Approx(2));
    CHECK(ran.text("/results/0/evidence") == "paired");
    CHECK(ran.text("/results/1/verdict") == "unchanged");
    CHECK(ran.text("/results/2/verdict") == "removed");
    CHECK(ran.text("/results/3/verdict") == "added");
    CHECK(times_measured(box, "slower(1)") == 2 + 2 * ran.number("/results/0/a/n"));
    CHECK(times_measured(box, "slower(1)") < times_measured(box, "same"));
}

TEST_CASE("a command that takes no filter runs whole") {
    const Sandbox box;
    box.shell(
        "printf 'BenchmarkA 1 10 ns/op\\nBenchmarkA 1 30 ns/op\\nBenchmarkB 1 5 ns/op\\n' > old; sed 's/0 "
        "ns/00 ns/' old > new");
    const Ran ran = box.run("regress compare --format json --read go --run 'cat old' --run 'cat new'");
    CHECK(ran.number("/results/0/a/median") == Approx(20e-9));
    CHECK(ran.text("/results/1/verdict") == "unchanged");
    CHECK_THAT(ran.text("/notes"), has("did not take a filter"));
}

TEST_CASE("a suite that gives nothing, or stops giving a benchmark, fails") {
    const Sandbox box;
    const Ran silent = box.run("regress compare --read auto --run 'echo hello'");
    CHECK(silent.status == 3);
    CHECK_THAT(silent.out, has("printed no results") && has("| hello"));
    CHECK(box.run("regress compare --read auto --run 'echo a,1' --run 'echo b,1'").status == 2);

    const Ran fading = box.run(
        "regress compare --format json --read csv --run 'echo a,1; echo >> runs; [ $(wc -l < runs) -gt 5 ] "
        "|| echo b,1'");
    CHECK(fading.status == 3);
    CHECK(fading.text("/results/0/verdict") == "unchanged");
    CHECK_THAT(fading.text("/results/1/error"), has("no value for b"));
}

TEST_CASE("bisect follows each benchmark of a suite to its own culprit") {
    const Sandbox box;
    write_harness(box);
    const auto ids = commit_costs(
        box, {"a=10 b=10 c=10", "a=15 b=10 c=10", "a=15 c=10", "a=15 b=20 c=10", "a=15 b=20 c=10"});
    const std::string command =
        "regress bisect --format json --read auto --run 'sh ~/harness cost {filter}' --good " + ids[0];
    REQUIRE(box.run(command + " --max-runs 30").status == 4);
    const Ran ran = box.run(command);
    CHECK(ran.number("/resumed_runs") > 0);
    REQUIRE(ran.size("/culprits") == 2);
    CHECK(ran.text("/culprits/0/confirmation/name") == "b");
    CHECK(ran.text("/culprits/0/candidates") == "[\"" + ids[2] + "\",\"" + ids[3] + "\"]");
    CHECK(ran.text("/culprits/1/commit") == ids[1]);
    const Ran check = box.run(ran.text("/culprits/1/check") + " --format json");
    REQUIRE(check.size("/results") == 1);
    CHECK(check.number("/results/0/ratio") == Approx(1.5));
}

TEST_CASE("each harness is asked for its benchmarks in its own way") {
    using Added = std::vector<std::string>;
    CHECK(filter_arguments("gbench", {"a/1", "b<c*>"}) == Added{R"(--benchmark_filter=^a/1$|^b<c\*>$)"});
    CHECK(filter_arguments("go", {"BenchmarkA/x.y-8"}) ==
          Added{R"(-test.bench=^BenchmarkA$/^x\.y(-[0-9]+)?$)"});
    CHECK(filter_arguments("catch2", {"a, b", "c"}) == Added{R"(a\, b,c)"});
    // Not -k, which would replace the user's. Nor test_b, which would take test_b_large along.
    CHECK(filter_arguments("pytest", {"test_b_large"},
                           {{"test_a[x y]", "t.py"}, {"test_b", "t.py"}, {"test_b_large", "t.py"}}) ==
          Added{"--benchmark-only", "--deselect=t.py::test_a[x y]"});
    CHECK(filter_arguments("jmh", {"a"}).empty());
    CHECK(filter_arguments("gbench", {std::string(100'000, 'a')}).empty());
}

TEST_CASE("a checkout's path in a benchmark's name does not unmatch the sides") {
    const Sandbox box;
    box.write("cost", "100");
    box.commit("base");
    box.write("cost", "500");
    const Ran ran = box.run(
        "regress compare --rev HEAD --read csv --run 'echo \"load:$PWD/input,$(cat cost)\"' --format json");
    REQUIRE(ran.size("/results") == 1);
    CHECK(ran.number("/results/0/ratio") == Approx(5));
}

TEST_CASE("slow repetitions within each process count") {
    const Sandbox box;
    box.write("suite.sh",
              "for value in 100 100 100 100 100 100 $1 $1 $1 $1; do echo BenchmarkX 1 $value ns/op; done");
    CHECK(box.run("regress compare --read go --run 'sh suite.sh 100' --run 'sh suite.sh 1000'").status == 1);
}

TEST_CASE("requests that fail only in later runs show whatever is chosen") {
    const Sandbox box;
    box.write("load", R"(test -e "ran-$1" && failed=$1; touch "ran-$1"
echo 'http_req_duration..: avg=3ms'
echo "http_req_failed..: 0.00% ${failed:-0} out of 100"
)");
    const std::string job = "regress compare --read k6 --run 'sh load 0' --run 'sh load 40' ";
    CHECK(box.run(job + GENERATE("--metric avg", "--filter duration")).status == 1);
    CHECK(box.run(job + "--filter nothing").status == 2);
    box.shell("touch ran-100");
    CHECK(
        box.run("regress compare --read k6 --run 'sh load 0' --run 'sh load 100' --filter duration").status ==
        3);
}
