#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;

namespace {

// The lock file changes with the third commit, and the cost with the fifth.
struct Locked : Sandbox {
    Locked() {
        for (int number = 0; number < 7; ++number) {
            write("lock", number < 2 ? "1" : "2");
            write("cost", number < 4 ? "100" : "150");
            write("number", std::to_string(number));
            commit("Change " + std::to_string(number));
        }
    }

    [[nodiscard]] Ran job(const std::string& words) const {
        return run("regress " + words + " --extract '([0-9]+)' --format json");
    }
};

}  // namespace

TEST_CASE("a setup runs once for each content of its inputs, however builds are kept") {
    const std::string keeping = GENERATE("", "--build 'cp cost out'", "--build 'cp cost out' --artifact out",
                                         "--build 'cp cost out' --checkouts 2");
    CAPTURE(keeping);
    const Locked box;
    const std::string bisect =
        "bisect --good HEAD~6 --setup 'mkdir node_modules; cp lock node_modules/v$(cat lock); echo >> "
        "~/installs' --setup-input lock "
        "--run 'cmp lock node_modules/* && cat cost' " +
        keeping;
    for (int job = 0; job < 2; ++job) CHECK(box.job(bisect).text("/culprits/0/subject") == "Change 4");
    CHECK(box.shell("wc -l < ~/installs") == "2");
}

TEST_CASE("nothing of one commit reaches another through a setup") {
    const Locked box;
    const std::string compare = "compare --rev HEAD~3 --rev HEAD --setup-input lock ";
    CHECK_THAT(box.job(compare + "--setup 'cp cost made' --run 'cat made'").text("/results/0/error"),
               has("It saw only the 1 file of --setup-input"));

    CHECK_THAT(box.job(compare + "--setup 'cp $REGRESS_ROOT/lock made' --run 'cat made'").err,
               has("it names your own lock"));

    for (const char* keeping : {"", " --build true --checkouts 2"})
        CHECK_THAT(
            box.job(compare + "--setup 'echo 1 > cost' --run 'cat cost'" + keeping).text("/results/0/error"),
            has("made cost, which would replace the project's own"));

    // What names the setup's folder names the checkout instead.
    const Ran bound = box.job(
        compare +
        R"(--setup 'echo "cat \"$PWD/cost\"" > show; ln -s "$PWD/cost" link' --run 'cmp link cost && sh show')");
    CHECK(bound.number("/results/0/a/median") == 100);
    CHECK(bound.number("/results/0/b/median") == 150);

    CHECK(box.job(compare + "--setup 'echo 0 > data' --build 'cat cost >> data' --run 'cat data'")
              .number("/results/0/a/median") == 100);
    const Ran shared = box.job(compare +
                               "--setup 'mkdir node_modules; echo > node_modules/a' --build 'cat cost > "
                               "node_modules/a' --run 'cat node_modules/a'");
    CHECK(shared.status == 2);
    CHECK_THAT(shared.err, has("wrote into node_modules/a, which all checkouts share"));
}

TEST_CASE("a build that is not reused says what differed") {
    const Locked box;
    const std::string compare =
        "regress compare --rev HEAD~ --build 'cp cost out' --run 'cat out' --extract '([0-9]+)'";
    CHECK_THAT(box.run(compare).err, !has("not reused"));
    CHECK_THAT(box.run("COLOUR=red " + compare).err,
               has("Change 5 was not reused: it differs in the variable COLOUR."));
    CHECK_THAT(box.run("touch notes.txt; " + compare).err,
               has("working tree) was not reused: it differs in notes.txt."));
    CHECK_THAT(box.run(compare).err, !has("not reused"));
}

TEST_CASE("a patch is carried to the commits that need it, and is named if it may be the cause") {
    const Locked box;
    box.write("../fix.patch", "--- /dev/null\n+++ b/configure\n@@ -0,0 +1 @@\n+true\n");
    const Ran fixed =
        box.job("bisect --good HEAD~6 --patch ../fix.patch --build 'sh configure' --run 'cat cost'");
    CHECK(fixed.text("/culprits/0/subject") == "Change 4");
    CHECK_THAT(fixed.out, !has("applies only"));

    box.write("../lock.patch",
              "--- a/lock\n+++ b/lock\n@@ -1 +1 @@\n-1\n\\ No newline at end of file\n+0.5\n");
    CHECK_THAT(
        box.job("bisect --good HEAD~6 --patch ../lock.patch --run 'cat lock'").text("/culprits/0/remark"),
        has("lock.patch applies only before it"));
    CHECK_THAT(box.job("compare --rev HEAD~6 --patch ../lock.patch --run 'cat lock'").out,
               has("lock.patch was applied to side A alone"));
    CHECK_THAT(box.job("bisect --good HEAD~6 --patch lock --run 'cat lock'").err,
               has("--patch: git cannot read"));
}
