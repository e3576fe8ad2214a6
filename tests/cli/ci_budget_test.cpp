#include "tests/support/catch.hpp"
#include "tests/support/gated_project.hpp"

using namespace regress;

TEST_CASE("a gate whose budget ends on a row that looks regressed does not pass") {
    const GatedProject box;
    box.cost(200);
    const Ran ran = box.ci("--max-runs 6");
    CHECK(ran.status == 4);
    CHECK(ran.text("/gate") == "failed");
    CHECK(ran.text("/results/0/looks_regressed") == "true");
    CHECK_THAT(box.run("regress ci --max-runs 6 --format junit").out, has("<failure"));

    box.configure("[[waive]]\nname = 'parser'\nreason = 'safer'\n");
    CHECK(box.ci("--max-runs 6").status == 0);
}

TEST_CASE(
    "an inconclusive row passes only if it rules out a slowdown, and the report names a budget that does") {
    const GatedProject box;
    box.cost(101);
    CHECK(box.ci("--max-runs 2").status == 4);
    const Ran short_of_runs = box.ci("--max-runs 8");
    CHECK(short_of_runs.status == 4);
    const std::string notes = short_of_runs.text("/notes");
    CHECK(box.ci("--max-runs " + std::to_string(std::stoi(notes.substr(notes.find("max_runs = ") + 11))))
              .status == 0);

    const Ran ruled_out = box.ci("--max-runs 30");
    CHECK(ruled_out.status == 0);
    CHECK(ruled_out.text("/results/0/verdict") == "inconclusive");
    CHECK(ruled_out.number("/could_miss") == Approx(0.1).margin(0.09));
    CHECK(box.ci("--max-runs 30 --rule-out 0.5%").status == 4);
    CHECK_THAT(box.shell("regress ci --max-runs 30"), has("could have missed a slowdown of up to"));
}

TEST_CASE("a broken benchmark has not improved") {
    const GatedProject box;
    box.cost(0);
    CHECK(box.ci().status == 3);
    CHECK(box.ci("--unit allocations").text("/verdict") == "improved");
    CHECK(box.ci("--no-config --run false --metric failures").status == 3);
}

TEST_CASE("a threshold's amount holds where the base measures zero") {
    const GatedProject box;
    box.cost(0);
    const std::string job = "--unit ms --threshold 2% --threshold 10ms --against HEAD~";
    box.cost(3);
    CHECK(box.ci(job).text("/verdict") == "unchanged");
    box.shell("echo 30 > cost; git commit -qa --amend -m slower");
    CHECK(box.ci(job).text("/verdict") == "regressed");
}

TEST_CASE("only a commit that was measured is blamed") {
    const GatedProject box;
    box.write("notes", "words");
    box.commit("Fix a typo");
    SECTION("not for a merge's resolution") {
        box.shell(
            "git checkout -q main; git commit -q --allow-empty -m on; git checkout -q work; git merge -q "
            "--no-commit --no-ff main");
        const std::string merge = box.cost(200, "Merge");
        CHECK(box.ci("--bisect").text("/culprits/0/commit") == merge);
    }
    SECTION("nor for a file that git does not track") {
        box.write("extra", "00");
        const Ran ran =
            box.ci("--bisect --no-config --run 'cat cost extra 2>/dev/null; true' --extract '([0-9]+)'");
        CHECK(ran.status == 1);
        CHECK(ran.size("/culprits") == 0);
    }
}

TEST_CASE("a gate runs every benchmark once, whatever its budget") {
    const GatedProject box(entry_for("last", "sh last.sh"));
    box.shell(
        "git checkout -q main; echo 'echo 1' > last.sh; git add .; git commit -qm last; git checkout -qB "
        "work");
    box.write("last.sh", "exit 1");
    const Ran ran = box.ci("--max-runs 2");
    CHECK(ran.status == 3);
    CHECK(ran.text("/results/1/verdict") == "failed");
}

TEST_CASE("a branch that hangs fails the gate") {
    const GatedProject box;
    box.shell("git checkout -q main; echo 'echo 1' > run.sh");
    box.write("regress.toml", entry_for("parser", "sh run.sh"));
    box.commit("script");
    box.write("run.sh", "sleep 600");
    const Ran ran = box.ci("--max-time 1s");
    CHECK(ran.status == 3);
    CHECK_THAT(ran.text("/results/0/error"), has("seemed to hang") && has("--timeout"));
}

TEST_CASE("the only commit of a branch is named without further runs") {
    const GatedProject box;
    const std::string slow = box.cost(150);
    const Ran ran = box.ci("--bisect --max-runs 24");
    CHECK(ran.text("/culprits/0/commit") == slow);
    CHECK(ran.number("/culprits/0/ratio") == Approx(1.5));
    CHECK(box.run(ran.text("/culprits/0/check")).status == 1);
}
