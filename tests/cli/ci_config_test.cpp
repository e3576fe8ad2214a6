#include "tests/support/catch.hpp"
#include "tests/support/gated_project.hpp"

using namespace regress;

namespace {

// The gate for a branch that replaces the config, and then runs a script.
Ran gate_after(const std::string& then, const std::string& now, const std::string& change) {
    const Sandbox box;
    box.write("cost", "100");
    box.write("bench.sh", "echo $(($(cat cost) * ${1:-1}))");
    box.write("suite.sh", "echo BenchmarkA 1 5 ns/op; echo BenchmarkB 1 $(cat cost) ns/op");
    box.write("regress.toml", then);
    box.commit("base");
    box.shell("git checkout -qb work; " + change);
    box.write("regress.toml", now);
    box.commit("branch");
    return box.run("regress ci --format json");
}

// The edit must not hide the slowdown, and must pass without it.
void check_edit(const std::string& then, const std::string& now, const std::string& edit,
                const std::string& slowdown) {
    const Ran red = gate_after(then, now, edit + "; " + slowdown);
    INFO(red.out + red.err);
    CHECK(red.status == 1);
    const Ran green = gate_after(then, now, edit);
    INFO(green.out + green.err);
    CHECK(green.status == 0);
}

}  // namespace

TEST_CASE("a dropped parameter value does not hide its slowdown") {
    const std::string entry = entry_for("b", "sh bench.sh {n}");
    check_edit(entry + "params = {n = [1, 9]}", entry + "params = {n = [1]}", "true",
               "echo 'echo $((100 * $1 * $1))' > bench.sh");
}

TEST_CASE("a new filter does not hide a slowdown") {
    const std::string suite = "[[benchmark]]\nname = 's'\nrun = 'sh suite.sh'\nread = 'go'\n";
    check_edit(suite, suite + "filter = 'A$'", "true", "echo 900 > cost");
}

TEST_CASE("a renamed script does not hide a slowdown") {
    check_edit(entry_for("b", "sh bench.sh"), entry_for("b", "sh perf.sh"), "git mv bench.sh perf.sh",
               "echo 900 > cost");
}

TEST_CASE("a command that measures something else does not hide a slowdown") {
    check_edit(entry_for("b", "sh bench.sh"), entry_for("b", "echo 1"), "true", "echo 900 > cost");
}

TEST_CASE("the base is built in its own environment") {
    const auto config = [](const std::string& cost) {
        return "[build]\ncommand = 'echo $COST > out'\nenv = {COST = '" + cost + "'}\n" +
               entry_for("b", "cat out");
    };
    const Ran ran = gate_after(config("100"), config("900"), "true");
    CHECK(ran.status == 1);
    CHECK(ran.number("/results/0/ratio") == Approx(9));
}

TEST_CASE("a raised threshold is mentioned") {
    const std::string entry = entry_for("b", "cat cost");
    CHECK_THAT(gate_after(entry, entry + "threshold = '50%'", "true").text("/notes"),
               has("threshold of b, from none to 50%"));
    CHECK_THAT(
        gate_after(entry, entry + "[[thresholds]]\nname = '*'\nthreshold = '90%'", "true").text("/notes/0"),
        has("90%"));
}

TEST_CASE("a benchmark may be renamed") {
    check_edit(entry_for("b", "sh bench.sh"), entry_for("c", "sh bench.sh"), "true", "echo 900 > cost");
}

TEST_CASE("a mistake in the base's config hides none of its benchmarks") {
    const std::string other = entry_for("c", "echo 5");
    const std::string both = entry_for("b", "cat cost") + other;
    check_edit("treshold = '2%'\n" + both, both, "true", "echo 900 > cost");
    CHECK(gate_after("treshold = '2%'\n" + both, other, "true").status == 3);
    CHECK(gate_after("threshold = 2%\n" + both, both, "true").status == 3);
    CHECK(gate_after("threshold = 2%\n" + both,
                     both + "[[waive]]\nname = 'regress.toml'\nverdict = 'failed'\nreason = 'mended'", "true")
              .status == 0);
}

TEST_CASE("a filter that matches nothing fails the gate, unless it was typed") {
    const std::string config =
        entry_for("c", "echo 5") + "[[benchmark]]\nname = 's'\nrun = 'sh suite.sh'\nread = 'go'\n";
    const std::string typo = config + "filter = 'BenchB'";
    CHECK(gate_after(typo, typo, "true").text("/outcomes/1/outcome") == "failed");
    check_edit(typo, config, "true", "echo 900 > cost");
    const GatedProject box("[[benchmark]]\nname = 's'\nrun = 'echo BenchmarkA 1 5 ns/op'\nread = 'go'\n");
    box.cost(100);
    const Ran ran = box.ci("--filter parser");
    CHECK(ran.status == 0);
    CHECK(ran.text("/outcomes/1/outcome") == "skipped");
}

TEST_CASE("a branch cannot point the gate at itself") {
    const GatedProject box("[ci]\nagainst = 'main'\n");
    box.cost(900);
    box.shell("regress record own --runs 5");
    box.configure(std::string("[ci]\n") +
                  GENERATE("against = 'work'", "against = 'HEAD~'", "baseline = 'own'"));
    box.commit("config");
    const Ran ran = box.ci("", "CI=true GITHUB_BASE_REF=main");
    CHECK(ran.status == 1);
    CHECK_THAT(ran.text("/notes/0"), has("judged against its target"));
    CHECK_THAT(box.ci().text("/notes/0"), has("This branch"));
}

TEST_CASE("after a force push, all that was rewritten is judged") {
    const GatedProject box;
    box.shell("git checkout -q main");
    const std::string before = box.cost(101);
    box.shell("git reset -q --hard HEAD~");
    box.cost(900);
    box.commit("later");
    CHECK(box.ci("", "CI=true CI_COMMIT_BEFORE_SHA=" + before).status == 1);
    CHECK(box.ci("", "CI=true CI_COMMIT_BEFORE_SHA=" + std::string(40, '1')).status == 2);
}

TEST_CASE("recording one benchmark keeps the baseline's others, each at its own commit") {
    const GatedProject box(entry_for("other", "cat other"));
    box.write("other", "100");
    box.commit("other");
    box.shell("regress record v1 --runs 5; echo 900 > other");
    box.cost(200);
    box.shell("regress record v1 --runs 5 --benchmark parser");
    const Ran ran = box.ci("--baseline v1");
    CHECK(ran.text("/results/0/verdict") == "unchanged");
    CHECK(ran.number("/results/1/ratio") == Approx(9));
    CHECK(ran.text("/results/1/evidence") == "paired");

    box.configure("");
    CHECK_THAT(box.shell("regress record v1 --runs 5"), has("no longer holds other"));
}

TEST_CASE("a baseline asks for the secret that it did not store, and stores a setting") {
    const Sandbox box;
    box.shell(
        "regress record v1 --runs 8 --run 'echo $((${#DB_PASS} * MAX_TOKEN))' --env DB_PASS=abc "
        "--env MAX_TOKEN=12 --extract '([0-9]+)'");
    const Ran ran = box.run("regress compare --baseline v1 --stored");
    CHECK(ran.status == 2);
    CHECK_THAT(ran.err, has("REGRESS_HIDDEN_DB_PASS"));
    CHECK(box.run("DB_PASS=abc regress compare --baseline v1 --stored --strict").status == 0);
}
