#include "tests/support/catch.hpp"
#include "tests/support/costed.hpp"

using namespace regress;

namespace {

constexpr const char* sum_of_costs =
    R"( --run 'awk "{ sum += \$1 } END { print sum }" */cost' --extract '([0-9]+)' --format json )";

std::string commit_part(const Sandbox& box, const std::string& part, int cost) {
    box.shell("mkdir -p " + part + "; echo " + std::to_string(cost) + " > " + part + "/cost; echo >> " +
              part + "/log");
    return box.commit(part);
}

std::string merge(const Sandbox& box) {
    return box.shell("git checkout -q main; git merge -q --no-ff --no-edit side >&2; git rev-parse HEAD");
}

// The library's commits cost 10 until the one that is given. The project takes them three at a time.
std::string make_submodule(const Sandbox& box) {
    box.shell(R"(git init -q ~/library; cd ~/library
        for cost in 10 10 10 10 10 15 15; do echo $cost > cost; echo >> log; git add -A; git commit -qm $cost; done)");
    box.shell("git init -q; git submodule -q add ~/library 'the library'");
    for (const char* back : {"6", "3", "0"}) {
        box.shell(std::string("git -C 'the library' checkout -q origin/main~") + back);
        commit_part(box, "own", 10);
    }
    return box.shell("git -C ~/library rev-parse main~1");
}

}  // namespace

TEST_CASE("bisect goes inside a merged branch unless told to stay outside") {
    const Sandbox box;
    const std::string good = commit_part(box, "main", 10);
    box.shell("git checkout -qb side");
    commit_part(box, "side", 0);
    const std::string culprit = commit_part(box, "side", 5);
    commit_part(box, "side", 5);
    box.shell("git checkout -q main");
    commit_part(box, "main", 10);
    const std::string merged = merge(box);

    const Ran inside = box.run("regress bisect --good " + good + sum_of_costs);
    CHECK(inside.text("/culprits/0/candidates") == "[\"" + culprit + "\"]");
    CHECK(inside.number("/commits") == 5);
    const Ran outside = box.run("regress bisect --first-parent --good " + good + sum_of_costs);
    CHECK(outside.text("/culprits/0/candidates") == "[\"" + merged + "\"]");
}

TEST_CASE("bisect blames a merge when only the combination is slow") {
    const Sandbox box;
    const std::string good = box.commit("root");
    box.shell("git checkout -qb side; touch one");
    box.commit("one");
    box.shell("git checkout -q main; touch other");
    box.commit("other");
    const std::string merged = merge(box);
    const Ran ran = box.run("regress bisect --good " + good +
                            " --run '[ -e one -a -e other ] && echo 20 || echo 10' --extract '([0-9]+)'");
    CHECK(ran.status == 1);
    CHECK_THAT(ran.out, has("The culprit is " + merged) && has("the merge itself"));
}

TEST_CASE("bisect takes a good commit from another branch") {
    const Sandbox box;
    commit_part(box, "shared", 10);
    box.shell("git checkout -qb release");
    const std::string faster = commit_part(box, "shared", 5);
    commit_part(box, "notes", 0);
    box.shell("git checkout -q main");
    const std::string slower = commit_part(box, "feature", 3);
    commit_part(box, "feature", 3);

    const Ran ran = box.run(std::string("regress bisect --good release") + sum_of_costs);
    CHECK(ran.status == 1);
    REQUIRE(ran.size("/culprits") == 1);
    CHECK(ran.text("/culprits/0/commit") == slower);
    CHECK(ran.text("/other_changes/0/commit") == faster);
    CHECK(ran.number("/other_changes/0/ratio") == Approx(0.5));
    CHECK(ran.text("/other_changes/0/confirmation/verdict") == "improved");
}

TEST_CASE("bisect suspects the commits that touch given paths first") {
    const Sandbox box;
    const std::string good = commit_part(box, "other", 10);
    std::string culprit;
    for (int i = 0; i < 16; ++i) {
        if (i == 4) culprit = commit_part(box, "hot\\ path", 5);
        commit_part(box, "other", 10);
    }
    const std::string command = "regress bisect --good " + good + " --build true" + sum_of_costs;
    const Ran ran = box.run(command + "-- 'hot path'");
    CHECK(ran.text("/culprits/0/commit") == culprit);
    CHECK(ran.number("/builds") == 4);
    const Ran misled = box.run(command + "-- nowhere");
    CHECK(misled.text("/culprits/0/commit") == culprit);
    CHECK_THAT(misled.text("/notes"), has("touches nowhere"));
}

TEST_CASE("bisect searches inside a submodule, and its check repeats the answer") {
    const Sandbox box;
    const std::string culprit = make_submodule(box);
    const std::string before = box.fingerprint();
    const Ran ran = box.run(std::string("regress bisect --good HEAD~2") + sum_of_costs);
    CHECK(ran.text("/culprits/0/candidates") == "[\"" + culprit + "\"]");
    CHECK(ran.text("/culprits/0/submodule") == "the library");
    CHECK(ran.text("/culprits/0/moved_by") == box.shell("git rev-parse HEAD"));
    CHECK(box.fingerprint() == before);
    CHECK(box.run(ran.text("/culprits/0/check") + " --format json").number("/results/0/ratio") ==
          Approx(1.25));
}

TEST_CASE("a commit that moves a submodule may be slow itself") {
    const Sandbox box;
    make_submodule(box);
    box.shell("git reset -q --hard HEAD~; echo 20 > own/cost; git commit -q --amend --no-edit own");
    const Ran ran = box.run(std::string("regress bisect --good HEAD~") + sum_of_costs);
    CHECK(ran.text("/culprits/0/candidates") == "[\"" + box.shell("git rev-parse HEAD") + "\"]");
}

TEST_CASE("a submodule that lacks its commit is a failed checkout") {
    const Sandbox box;
    make_submodule(box);
    box.shell(
        "git update-index --cacheinfo 160000 $(printf 1%.0s $(seq 40)) 'the library'; git commit -qm lost");
    const Ran ran = box.run(std::string("regress bisect --good HEAD~2 --build true") + sum_of_costs);
    CHECK(ran.status == 3);
    CHECK_THAT(ran.err, has("could not be checked out") && has("fetch origin") && !has("the build"));
}

TEST_CASE("bisect works in repositories as they come") {
    const Sandbox box;
    box.shell("mkdir -p deep/er; touch deep/er/file");
    const auto ids = commit_costs(box, {"10", "10", "10", "12", "12"});
    box.shell("git tag -a -m old v1 " + ids[1] + "; git config uploadpack.allowFilter true");
    const std::string enter = GENERATE("git worktree add -q ~/'a copy' HEAD~0",
                                       R"(git clone -q --filter=blob:none "file://$PWD" ~/'a copy')",
                                       R"(git clone -q --filter=tree:0 "file://$PWD" ~/'a copy')",
                                       R"(git clone -q --depth 4 "file://$PWD" ~/'a copy')",
                                       R"(git clone -q --filter=blob:none --sparse "file://$PWD" ~/'a copy'
           git -C ~/'a copy' sparse-checkout set --no-cone /changes)");
    CAPTURE(enter);
    box.shell(enter);
    const std::string state = "cd ~/'a copy'; git status --porcelain; git ls-files -v; git for-each-ref; ls";
    const std::string before = box.shell(state);
    const Ran ran = box.run(std::string("cd ~/'a copy'; regress bisect --format json --good v1") +
                            costed_build + costed_run);
    CAPTURE(ran.err);
    CHECK(ran.text("/culprits/0/commit") == ids[3]);
    CHECK(box.shell(state) == before);
}

TEST_CASE("a checkout passes through the repository's filters") {
    const Sandbox box;
    box.shell(
        R"(git init -q; git config filter.stored.clean 'tr 0-9 a-j'; git config filter.stored.smudge 'tr a-j 0-9'
                 echo 'cost filter=stored' > .gitattributes)");
    const auto ids = commit_costs(box, {"10", "12", "12"});
    REQUIRE(box.shell("git show HEAD:cost") == "bc");
    CHECK(bisect_costs(box, ids[0]).text("/culprits/0/commit") == ids[1]);
}

TEST_CASE("a range that cannot be searched is refused with the next step") {
    const Sandbox box;
    const auto ids = commit_costs(box, {"10", "10", "10", "12"});
    box.shell("git tag old " + ids[0] + R"(; git clone -q --depth 1 "file://$PWD" ~/shallow
        git -C ~/shallow fetch -q --depth 1 origin tag old
        git checkout -q --orphan apart; git commit -qm apart; git checkout -q main)");
    const auto [words, advice] = GENERATE(table<std::string, std::string>({
        {"regress bisect --good HEAD --bad old", "swap them"},
        {"regress bisect --good HEAD", "are both"},
        {"regress bisect --good apart", "share no history"},
        {"regress bisect --good old --skip HEAD", "is an end"},
        {"regress bisect --good old --skip nobody", "--skip: unknown revision"},
        {"cd ~/shallow; regress bisect --good old", "git fetch --unshallow"},
        {"cd ~/shallow; regress bisect --good HEAD~2", "git fetch --unshallow"},
    }));
    const Ran ran = box.run(words + " --run true");
    CHECK(ran.status == 2);
    CHECK_THAT(ran.err, has(advice));
}
