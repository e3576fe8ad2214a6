#include "tests/support/catch.hpp"
#include "tests/support/gated_project.hpp"

using namespace regress;

namespace {

// The benchmark's cost is that of the library, for each of its items.
struct Library : Sandbox {
    Library(const std::string& run, const std::string& more = "") {
        write("lib.sh", "cost=1\n");
        write("bench.sh", ". ./lib.sh; items=100; echo $((items * $cost))\n");
        write("tool.sh", "cost=1; echo $(($(cat $1) * cost))\n");
        write("items", "100\n");
        write("bench/run.sh", ". ./lib.sh; . bench/size.sh; echo $((items * cost))\n");
        write("bench/size.sh", "items=100\n");
        write("regress.toml", entry_for("b", run) + more);
        commit("base");
        shell("git checkout -qb work");
    }

    [[nodiscard]] Ran gate_after(const std::string& change, const std::string& options = "") const {
        shell(change);
        commit("change");
        return run("regress ci --format json " + options);
    }
};

constexpr const char* shrink = "sed -i 's/100/20/' items bench.sh bench/size.sh; ";
constexpr const char* slow_down = "sed -i 's/cost=1/cost=3/' lib.sh tool.sh";

}  // namespace

TEST_CASE("a smaller workload in the benchmark's own files hides no slowdown") {
    const auto [run, more] = GENERATE(table<std::string, std::string>(
        {{"sh bench.sh", ""},
         {"sh bench/run.sh", ""},
         {"sh tool.sh items", ""},
         {"sh tool.sh /dev/stdin", "input = 'items'"},
         {"sh built", "build = 'cat bench.sh > built'\nworkload = 'bench.*'"},
         {"sh built", "build = 'cat bench.sh > built'\nworkload = 'bench.*'\ncheckouts = 2"}}));
    CAPTURE(run, more);
    const Ran red = Library(run, more).gate_after(shrink + std::string(slow_down), "--bisect");
    CHECK(red.status == 1);
    CHECK(red.number("/results/1/ratio") == Approx(3));
    CHECK(red.text("/culprits/0/subject") == "change");
    CHECK(Library(run, more).gate_after(shrink + std::string("echo >> lib.sh")).status == 0);
}

TEST_CASE("the same holds against a baseline") {
    const Library box("sh bench.sh");
    box.shell("regress record v1 --runs 10");
    const std::string options = GENERATE("--baseline v1", "--baseline v1 --stored");
    CHECK(box.gate_after(shrink + std::string("echo >> lib.sh"), options).status == 0);
    CHECK(box.gate_after(slow_down, options).status == 1);
}

TEST_CASE("edits of the config and of the files hide no slowdown together") {
    const Library box("sh tool.sh items");
    const std::string change = GENERATE("git mv items few; echo 20 > few", "echo 20 | tee few > items");
    CHECK(box.gate_after(change + "; sed -i s/items/few/ regress.toml; " + slow_down).status == 1);
}

TEST_CASE("a file that no run uses adds no row") {
    CHECK(Library("sh bench.sh").gate_after(shrink + std::string("echo words > notes")).size("/results") ==
          1);
}

TEST_CASE("where the base's copy no longer runs, the branch's serves both sides") {
    const Ran ran = Library("sh bench.sh")
                        .gate_after(
                            "echo 'price=3' > lib.sh; sed -i 's/100/20/; s/.cost/${price:-$cost}/' bench.sh; "
                            "echo 'set -u' >> lib.sh");
    CHECK(ran.status == 1);
    CHECK_THAT(ran.text("/results/1/params/files"), has("branch"));
}

TEST_CASE("where neither copy runs on both sides, only an unchanged row passes") {
    const std::string rename = "sed -i 's/cost/price/; 1s/^/set -u; /' lib.sh bench.sh; ";
    const Ran honest = Library("sh bench.sh").gate_after(rename + "true");
    CHECK(honest.status == 0);
    CHECK(honest.text("/could_miss") == "null");
    CHECK_THAT(honest.text("/notes"), has("Neither copy"));
    CHECK(Library("sh bench.sh").gate_after(shrink + rename + "sed -i s/=1/=3/ lib.sh").status == 3);
}

TEST_CASE("a variant that the branch adds has to run") {
    const Sandbox box;
    box.write("b.py",
              "from regress_variants import Suite\nsuite = Suite()\n"
              "suite.family('f', counters={'n': 'x'}, inputs=lambda case: case.count('n', 1)).variant('a', "
              "str)\nsuite.main()\n");
    box.write("regress.toml",
              "max_runs = 8\n[[benchmark]]\nname = 'v'\nprogram = 'python3 b.py'\nmetric = 'n'\n");
    box.commit("base");
    box.shell("sed -i \"s|str)|str).variant('good', str).variant('broken', len)|\" b.py");
    const Ran ran = box.run("regress ci --format json");
    CHECK(ran.status == 3);
    CHECK(ran.text("/results/2/verdict") == "failed");
    CHECK(box.run("regress ci --format json --filter good --max-runs 20").text("/results/0/verdict") ==
          "added");
}

TEST_CASE("a variant that now returns another answer has not improved") {
    const Sandbox box;
    box.write("b.py",
              "from regress_variants import Suite\nsuite = Suite()\n"
              "def work(case):\n    case.count('n', 9)\n    return [1, 2]\n"
              "suite.family('f', counters={'n': 'x'}, inputs=work).variant('a', sum)\nsuite.main()\n");
    box.write("regress.toml", "[[benchmark]]\nname = 'v'\nprogram = 'python3 b.py'\nmetric = 'n'\n");
    box.commit("base");
    box.shell("sed -i 's/9)/3)/' b.py");
    CHECK(box.run("regress ci --format json --same-output").text("/verdict") == "improved");
    box.shell("sed -i 's/sum)/len)/' b.py");
    const Ran ran = box.run("regress ci --format json");
    CHECK(ran.status == 3);
    CHECK_THAT(ran.text("/results/0/error"), has("result differs"));
    box.shell("sed -i 's/3)/9)/' b.py");
    CHECK(box.run("regress ci").status == 0);
    CHECK(box.run("regress ci --same-output").status == 3);
}
