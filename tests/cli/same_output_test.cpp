#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;

namespace {

Ran compare_outputs(const std::string& a, const std::string& b, const std::string& options = "") {
    return Sandbox().run("regress compare --extract 'took ([0-9]+)' --format json --run '" + a + "' --run '" +
                         b + "' " + options);
}

}  // namespace

TEST_CASE("a side that prints another answer gets a note, and fails with --same-output") {
    const Ran noted = compare_outputs("echo sum=5050 took 90", "echo sum=0 took 10");
    CHECK(noted.text("/verdict") == "improved");
    CHECK_THAT(noted.text("/notes"), has("differs between the sides"));

    const Ran failed = compare_outputs("echo sum=5050 took 90", "echo sum=0 took 10", "--same-output");
    CHECK(failed.status == 3);
    CHECK_THAT(failed.text("/results/0/error"), has("another output"));
}

TEST_CASE("the measurement and the checkout's path are no part of the answer") {
    CHECK(compare_outputs("echo sum=1 took 90", "echo sum=1 took 10", "--same-output").text("/verdict") ==
          "improved");
    const Sandbox box;
    box.commit("base");
    box.write("notes", "new");
    CHECK(box.run("regress compare --rev HEAD --run 'echo 5 in \"$PWD\"' --extract '^([0-9])' --same-output")
              .status == 0);
}

TEST_CASE("output that varies by itself is not held against a side") {
    CHECK_THAT(compare_outputs("echo $$ took 9", "echo $$, took 9").text("/notes"), !has("output"));
    CHECK_THAT(compare_outputs("echo $$ took 9", "echo $$, took 9", "--same-output").text("/results/0/error"),
               has("varies from run to run"));
}

TEST_CASE("with a config's same_output, a bisect skips a commit that gives another answer") {
    const Sandbox box;
    box.write("regress.toml", "same_output = true\nrun = 'cat out'\nextract = 'took ([0-9]+)'\n");
    std::vector<std::string> ids;
    for (const char* out : {"sum=1 took 10", "sum=2 took 20", "sum=1 took 20"}) {
        box.write("out", out);
        ids.push_back(box.commit(out));
    }
    const Ran ran = box.run("regress bisect --format json --good " + ids[0]);
    CHECK_THAT(ran.text("/skipped/0/error"), has("another output"));
    CHECK(ran.size("/culprits/0/candidates") == 2);
    CHECK(box.run("regress bisect --good " + ids[0] + " --bad " + ids[1]).status == 3);
}
