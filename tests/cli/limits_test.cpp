// What fails a benchmark whatever the other side measures.
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;

TEST_CASE("a run that prints a forbidden line fails, on either stream") {
    const Sandbox box;
    const std::string job = "regress run --runs 1 --fail-on 'loss=nan$' --fail-on ERROR ";
    CHECK(box.run(job + "--run 'echo loss=nanometre'").status == 0);
    for (const char* run :
         {"--run 'printf loss=nan'", "--run 'echo a,1; echo ERROR: no GPU >&2' --read csv",
          "--run 'echo ERROR; seq 99999'", R"(--run 'printf "loss=\033[1;31mnan\033(B\033[m\n"')"}) {
        const Ran ran = box.run(job + run);
        CHECK(ran.status == 3);
        CHECK_THAT(ran.out, has("which matches --fail-on"));
    }
    CHECK_THAT(box.run("regress run --run true --fail-on 'ERROR|'").err, has("matches even an empty line"));
}

TEST_CASE("a limit bounds the rows in its unit, on the side that is worse") {
    const Sandbox box;
    box.write("a.csv", "name,time_ms,tok_s\nx,100,50\n");
    const std::string files = "regress compare a.csv a.csv --limit ";
    CHECK(box.run(files + "0.1s --limit '50 tok/s'").status == 0);
    const Ran over = box.run(files + "99ms");
    CHECK(over.status == 3);
    CHECK_THAT(over.out, has("100 ms is over the limit of 99.0 ms"));
    CHECK_THAT(box.run(files + "'51 tok/s'").out, has("is under the limit"));
    CHECK_THAT(box.run(files + "1GB").out, has("fits none of its metrics"));
    CHECK_THAT(box.run(files + "quick").err, has("--limit: 'quick' is not an amount"));
    CHECK(box.run("regress run --runs 1 --run 'echo 7' --extract '([0-9]+)' --limit 6").status == 3);
}

TEST_CASE("a gate holds to its limit, although the regression is waived") {
    const Sandbox box;
    box.write(
        "regress.toml",
        "[[benchmark]]\nname = 'b'\nrun = 'cat cost'\nextract = '([0-9]+)'\nunit = 'ms'\nlimit = '100ms'\n"
        "[[waive]]\nname = 'b'\nreason = 'safer'\n");
    box.write("cost", "50");
    box.commit("base");
    box.shell("git checkout -qb work; echo 90 > cost");
    CHECK(box.run("regress ci").status == 0);
    box.write("cost", "110");
    const Ran ran = box.run("regress ci");
    CHECK(ran.status == 1);
    CHECK_THAT(ran.out, has("over the limit of 100 ms"));
}
