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

TEST_CASE("a short budget leaves a harmless branch green, but not one that was never measured") {
    const GatedProject box;
    box.cost(101);
    CHECK(box.ci("--max-runs 6").status == 0);
    CHECK(box.ci("--max-runs 2").status == 4);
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
