#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;

TEST_CASE("a search follows a pin into its repository") {
    const auto [old_pin, repository] = GENERATE(table<std::string, std::string>(
        {{"v0", "../lib"}, {"$(git -C ../lib rev-parse --short v0)", "\"file://$HOME/../lib\""}}));
    const Sandbox box;
    box.shell(R"(git init -q ../lib; cd ../lib
for n in 0 1 2 3 4 5 6; do echo $((n < 4 ? 100 : 170)) > cost; git add .; git commit -qm "Library $n" --allow-empty; git tag v$n; done)");
    box.shell("echo \"GIT_TAG " + old_pin + " # 1234567\" > pin.cmake; echo 0 > extra");
    box.commit("first");
    box.shell("echo \"GIT_TAG $(git -C ../lib rev-parse v6) # 1234567\" > pin.cmake");
    const std::string mover = box.commit("Move the pin");
    const std::string bisect =
        "regress bisect --good HEAD~ --pin pin.cmake=" + repository +
        R"( --build 'read _ id _ < pin.cmake; git -C ~/../lib show $id:cost > cost' --extract '([0-9]+)' --format json )";
    const Ran found = box.run(bisect + "--run 'cat cost'");
    INFO(found.err);
    CHECK(found.text("/culprits/0/subject") == "Library 4");
    CHECK(found.text("/culprits/0/moved_by") == mover);
    CHECK(found.text("/culprits/0/repository") == "lib");
    CHECK(found.text("/culprits/0/pinned_in") == "pin.cmake");

    // The commit that moves it may be the cause itself.
    box.shell("echo 900 > extra; git commit -qa --amend -m 'Move and slow'");
    CHECK(box.run(bisect + "--run 'cat extra'").text("/culprits/0/subject") == "Move and slow");
    CHECK_THAT(box.run("regress bisect --good HEAD~ --pin gone=../lib --run true").err,
               has("neither end has the file 'gone'"));
    CHECK_THAT(box.run("regress bisect --good HEAD~ --pin pin.cmake=/ --run true").err,
               has("is no git repository"));
}
