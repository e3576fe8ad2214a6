#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;

TEST_CASE("a benchmark's keys win over the top's, and flags over both") {
    const Sandbox box;
    box.write("data/cost", "7");
    box.write("regress.toml", R"x(
extract = '([0-9]+)'
runs = 2
env = { N = 1, M = 5 }
params = { k = [1, 2] }
[[benchmark]]
name = "plain"
run = "echo $N$M"
[[benchmark]]
name = "own"
run = "echo $N$M{k}"
env = { N = 2 }
params = { k = [3] }
[[benchmark]]
name = "inside"
run = "cat cost"
folder = "data"
)x");
    const Ran ran = box.run("git init -q; cd data; regress run --format json");
    REQUIRE(ran.size("/results") == 3);
    CHECK(ran.number("/results/0/a/median") == 15);
    CHECK(ran.number("/results/0/a/n") == 2);
    CHECK(ran.number("/results/1/a/median") == 253);
    CHECK(ran.number("/results/2/a/median") == 7);

    const Ran flagged = box.run("regress run --format json --benchmark own --env N=9 --param k=4 --runs 1");
    CHECK(flagged.text("/results/0/a/samples") == "[954.0]");
    CHECK(box.run("regress run --format json --filter insi").size("/results") == 1);
    CHECK(box.run("regress run --format json --run 'echo $M'").number("/results/0/a/median") == 5);
    CHECK(box.run("regress run --format json --run true --no-config").text("/results/0/metric") == "wall");
    CHECK_THAT(box.run("regress run --benchmark onw").err, has("did you mean 'own'?"));
}

TEST_CASE("thresholds go by name and by device, and benchmarks share a build") {
    const Sandbox box;
    box.write("cost", "100");
    box.write("regress.toml", R"x(
extract = '([0-9]+)'
build = "cp cost built"
[[benchmark]]
name = "strict"
run = "cat built"
[[benchmark]]
name = "loose/one"
run = "cat built"
env = { OTHER = 1 }
[[benchmark]]
name = "own"
run = "cat built"
threshold = "20%"
[[thresholds]]
name = "loose"
threshold = "15%"
[[thresholds]]
device = "cuda"
threshold = "50%"
)x");
    box.commit("one");
    const Ran ran = box.run("echo 110 > cost; regress compare --rev HEAD --format json");
    CHECK(ran.number("/builds") == 2);
    CHECK(ran.text("/results/0/verdict") == "regressed");
    CHECK(ran.text("/results/1/verdict") == "unchanged");
    CHECK(ran.number("/results/1/threshold") == 0.15);
    CHECK(ran.text("/results/2/verdict") == "unchanged");
    CHECK(box.run("regress compare --rev HEAD --threshold 5% --format json").text("/results/1/verdict") ==
          "regressed");
}

TEST_CASE("a mistake anywhere in the config stops the job at its line before any build") {
    const Sandbox box;
    box.commit("one");
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {"run = 'true'\nmetric = 'wal'",
         "regress.toml:6: metric: unknown metric 'wal'; did you mean 'wall'?"},
        {"variant = 'cat/by-valu'", "regress.toml:5: variant: "},
        {"variant = 'cat'\ndevices = ['cdua']", "regress.toml:6: devices: unknown device 'cdua'"},
        {"run = 'true'\nparams = { n = [1] }", "regress.toml:6: params: nothing uses 'n'"},
        {"run = 'true'\nextract = 'x'", "regress.toml:6: extract: 'x' has no group"},
        {"run = 'true'\n[ci]\nbaseline = 'v9'", "regress.toml:7: baseline: unknown baseline 'v9'"},
        {"run = 'true'\n[ci]\nagainst = 'mian'",
         "regress.toml:7: against: unknown revision 'mian'; did you mean 'main'?"}};
    for (const auto& [lines, message] : mistakes) {
        box.write("regress.toml",
                  "build = 'touch ~/built'\n[[benchmark]]\nrun = 'echo'\n[[benchmark]]\n" + lines);
        box.commit("more");
        const Ran ran = box.run("regress ci");
        CHECK(ran.status == 2);
        CHECK_THAT(ran.err, has(message));
        CHECK(ran.err.starts_with("regress.toml:"));
    }
    CHECK(!std::filesystem::exists(box.home() / "built"));
}

TEST_CASE("a config's absent devices are passed over, and that is said") {
    const Sandbox box;
    box.write(
        "regress.toml",
        "runs = 1\n[[benchmark]]\nrun = 'true'\n[[benchmark]]\nvariant = 'cat'\ndevices = ['cuda:99']\n");
    const Ran ran = box.run("regress run");
    CHECK(ran.status == 0);
    CHECK_THAT(ran.out, has("cat was not measured: this machine has no cuda:99 device"));
    CHECK(box.run("regress run --require-devices").status == 2);
    CHECK(box.run("regress run --benchmark cat").status == 2);
}

TEST_CASE("bisect searches each of a config's benchmarks") {
    const Sandbox box;
    box.write("regress.toml",
              "extract = '([0-9]+)'\n[[benchmark]]\nrun = 'cat a'\n[[benchmark]]\nrun = 'cat "
              "b'\n[bisect]\ngood = 'v1'\n");
    box.shell("echo 10 > a; echo 10 > b");
    box.commit("start");
    box.shell("git tag v1; echo 13 > a");
    const std::string first = box.commit("slow a");
    box.commit("nothing");
    box.write("b", "15");
    const std::string second = box.commit("slow b");
    const Ran ran = box.run("regress bisect --format json");
    CHECK(ran.status == 1);
    CHECK(ran.text("/culprits/0/commit") == first);
    CHECK(ran.text("/culprits/1/commit") == second);
    CHECK(box.run(ran.text("/culprits/1/check")).status == 1);
}

TEST_CASE("the shipped config of each family runs") {
    const Sandbox box;
    for (const std::string family : {"capture", "cat", "dispatch", "step", "tile"}) {
        const Ran ran =
            box.run("regress compare --format json --max-runs 4 -c \"$SOURCE\"/configs/" + family + ".toml");
        INFO(ran.err);
        CHECK(ran.status == 0);
        CHECK(ran.number("/results/0/b/n") == 1);
    }
}
