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
