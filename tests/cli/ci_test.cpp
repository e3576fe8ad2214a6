#include <fmt/core.h>

#include "tests/support/catch.hpp"
#include "tests/support/gated_project.hpp"

using namespace regress;

TEST_CASE("ci judges a branch against its merge base, uncommitted changes included") {
    const GatedProject box;
    box.shell("git checkout -q main");
    box.cost(50);
    box.shell("git checkout -q work");
    box.commit("harmless");
    const Ran green = box.ci();
    CHECK(green.status == 0);
    CHECK(green.text("/gate") == "passed");
    CHECK(green.text("/sides/0/commit") == box.base);

    box.write("cost", "120");
    const std::string before = box.fingerprint();
    const Ran red = box.ci();
    CHECK(red.status == 1);
    CHECK(red.number("/results/0/ratio") == Approx(1.2));
    CHECK(red.text("/results/0/evidence") == "paired");
    CHECK(box.fingerprint() == before);
}

TEST_CASE("ci never compares HEAD with itself") {
    const GatedProject box;
    box.shell("git checkout -q main");
    const std::string slow = box.cost(120);
    CHECK(box.ci("", "touch report.html;").status == 1);

    // A push of two commits, of which the first is to blame.
    box.commit("later");
    CHECK(box.ci().text("/sides/0/commit") == slow);
    CHECK(box.ci("", "CI_COMMIT_BEFORE_SHA=" + box.base).status == 1);
    CHECK(box.ci("", R"(echo '{"before": ")" + box.base + R"("}' > ~/event; GITHUB_EVENT_PATH=~/event)")
              .status == 1);
    CHECK(
        box.ci("", "CI_COMMIT_BEFORE_SHA=0000000000000000000000000000000000000000").text("/sides/0/commit") ==
        slow);

    box.shell("echo ' ' >> cost");
    CHECK(box.ci().text("/sides/0/commit") == box.shell("git rev-parse HEAD"));
    CHECK(box.ci("", "CI=true").text("/sides/0/commit") == slow);

    const Ran alone = box.ci("", "git checkout -qf --detach $(git rev-list --max-parents=0 HEAD);");
    CHECK(alone.status == 2);
    CHECK_THAT(alone.err, has("no earlier commit"));
}

TEST_CASE("ci in a shallow clone says how to deepen it, and that works") {
    const GatedProject box;
    box.cost(120);
    box.commit("later");
    const Ran lacking = box.ci("--against origin/main",
                               "git clone -q --depth 1 -b work \"file://$PWD\" ~/clone; cd ~/clone;");
    CHECK(lacking.status == 2);
    CHECK_THAT(lacking.err, has("git fetch --unshallow origin main:refs/remotes/origin/main"));
    const Ran cut = box.ci("--against origin/main",
                           "cd ~/clone; git fetch -q --depth 1 origin main:refs/remotes/origin/main;");
    CHECK(cut.status == 2);
    CHECK_THAT(cut.err, has("shallow"));
    CHECK(box.ci("",
                 "cd ~/clone; git fetch -q --unshallow origin main:refs/remotes/origin/main; "
                 "GITHUB_BASE_REF=main")
              .status == 1);
}

TEST_CASE("ci bisects what regressed, and only that") {
    const GatedProject box(entry_for("steady", "echo 5") + "[ci]\nbisect = true\n");
    box.commit("before");
    const std::string culprit = box.cost(130);
    box.commit("after");
    const Ran ran = box.ci();
    CHECK(ran.status == 1);
    CHECK(ran.size("/results") == 2);
    CHECK(ran.size("/searches") == 1);
    CHECK(ran.text("/culprits/0/commit") == culprit);
    CHECK(box.run(ran.text("/culprits/0/check")).status == 1);
    CHECK_THAT(box.ci("--no-bisect").out, !has("culprits"));
    CHECK(box.ci("--max-runs 130").number("/runs") <= 130);

    box.cost(100);
    const Ran uncommitted = box.ci("", "echo 140 > cost;");
    CHECK(uncommitted.status == 1);
    CHECK(uncommitted.size("/culprits") == 0);
    CHECK_THAT(uncommitted.text("/notes"), has("uncommitted changes"));
}

TEST_CASE("a new benchmark is added, and a failed or vanished one fails the gate") {
    const GatedProject box;
    box.write("new", "7");
    box.configure(entry_for("fresh", "cat new"));
    box.commit("add one");
    const Ran added = box.ci();
    CHECK(added.status == 0);
    CHECK(added.text("/results/1/verdict") == "added");
    CHECK(added.number("/results/1/b/median") == 7);
    // Also where the base has no such config to tell.
    CHECK(box.ci("-c ~/other.toml", "cp regress.toml ~/other.toml;").text("/results/1/verdict") == "added");

    box.configure(entry_for("fresh", "false"));
    CHECK(box.ci().status == 3);

    box.write("regress.toml", entry_for("renamed", "cat cost"));
    CHECK(box.ci().status == 0);
    box.write("regress.toml", entry_for("other", "echo 7"));
    const Ran vanished = box.ci();
    CHECK(vanished.status == 3);
    CHECK(vanished.text("/verdict") == "failed");
    CHECK(vanished.text("/results/1/name") == "parser");
    CHECK(vanished.text("/results/1/verdict") == "removed");
    CHECK(
        box.ci("",
               R"(printf '[[waive]]\nname="parser"\nverdict="removed"\nreason="replaced"' >> regress.toml;)")
            .status == 0);

    CHECK(box.ci("", "git checkout -q regress.toml; rm cost;").status == 3);
}

TEST_CASE("a benchmark that comes to or goes from a suite is told to the gate") {
    const GatedProject box("[[benchmark]]\nname = 'suite'\nrun = 'cat suite'\nread = 'csv'\n");
    box.shell("git checkout -q main; printf 'a,1\\nb,2\\n' > suite");
    box.commit("a suite");
    const Ran grown = box.ci("", "echo c,3 >> suite;");
    CHECK(grown.status == 0);
    CHECK(grown.text("/results/3/verdict") == "added");
    CHECK(box.ci("", "echo a,1 > suite;").status == 3);
    CHECK(box.ci("", "echo z,1 > suite;").status == 3);
}

TEST_CASE("the base is built as its own config says") {
    const GatedProject box("build = 'echo 100 > cost'\n");
    box.write("tool", "echo 120 > cost");
    box.configure("build = 'sh tool'\n");
    box.commit("another build system");
    CHECK(box.ci().number("/results/0/ratio") == Approx(1.2));
}

TEST_CASE("an inconclusive gate is the config's choice, and a waiver needs no more than a reason") {
    const GatedProject box;
    box.cost(101);
    CHECK_THAT(
        box.shell("regress ci --max-runs 30"),
        has("The gate has passed, with 1 inconclusive, and could have missed a slowdown of up to 1.0%."));
    box.configure("[ci]\ninconclusive = 'fail'\n");
    CHECK(box.ci("--max-runs 30").status == 4);

    box.cost(120);

    box.configure("[[waive]]\nname = 'parser'\nreason = 'now checks bounds'\n[ci]\nbisect = true\n");
    const Ran waived = box.ci();
    CHECK(waived.status == 0);
    CHECK(waived.text("/results/0/verdict") == "regressed");
    CHECK(waived.text("/results/0/waived") == "now checks bounds");
    CHECK(waived.size("/searches") == 0);
}

TEST_CASE("ci against a baseline runs its revision again, and refuses a changed definition") {
    const GatedProject box("[ci]\nbaseline = 'v1'\nbisect = true\n");
    box.shell("regress record v1 --runs 3");
    box.commit("record");
    CHECK(box.ci().status == 0);
    const std::string culprit = box.cost(120);
    const Ran slower = box.ci();
    CHECK(slower.text("/results/0/evidence") == "paired");
    CHECK(slower.text("/culprits/0/commit") == culprit);

    const Ran redefined = box.ci("", "sed -i 's/cat cost/echo 1/' regress.toml;");
    CHECK(redefined.status == 3);
    CHECK_THAT(redefined.text("/results/0/error"), has("run: cat cost → echo 1"));
    const Ran renamed = box.ci("", "git checkout -q regress.toml; sed -i 's/parser/other/' regress.toml;");
    CHECK(renamed.status == 1);
    CHECK(renamed.text("/results/0/verdict") == "regressed");
}

TEST_CASE("ci writes its reports, and adds to the job summary by itself") {
    const GatedProject box("[ci]\nreports = ['out/r.html', 'out/r.xml']\n");
    box.cost(120);
    const Ran ran = box.run("echo earlier > ~/summary; GITHUB_STEP_SUMMARY=~/summary regress ci");
    CHECK(ran.out.ends_with("The gate has failed.\n"));
    CHECK_THAT(box.shell("cat ~/summary"), has("earlier\n## Performance gate: failed") && has("`parser`"));
    CHECK_THAT(box.shell("cat out/r.xml out/r.html"), has("<failure") && has("<!DOCTYPE html>"));
}
