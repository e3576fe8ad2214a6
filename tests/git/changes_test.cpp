#include "git/changes.hpp"

#include "stats/random.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;

namespace {

git::Changes last_changes(const Sandbox& box) {
    const git::Repository repository(box.project());
    return git::Changes::between(git::parts_of(repository, box.shell("git rev-parse HEAD~")),
                                 git::parts_of(repository, box.shell("git rev-parse HEAD")));
}

git::Changes::Selection all_hunks_of(const git::Changes& changes) {
    git::Changes::Selection all;
    while (all.size() < changes.size()) all.insert(all.size());
    return all;
}

// A commit with every kind of change.
void commit_many_changes(const Sandbox& box) {
    box.shell(
        R"(seq 40 > lines; seq 100 140 > 'old name'; echo x > gone; printf 'a\0b' > binary; echo x > script;
                 printf 'no end' > open; ln -s lines link; : > empty; echo y > tool; chmod +x tool)");
    box.commit("Before");
    box.shell(R"(sed -i '1i first
                 5d; 20s/$/!/; $a last' lines; mkdir in; mv 'old name' in/new; echo more >> in/new; rm gone empty;
                 printf 'a\0c' > binary; chmod +x script; printf '\nstill' >> open; ln -sf open link; echo z >> tool;
                 echo fresh > é)");
    box.commit("After");
}

}  // namespace

TEST_CASE("all the hunks together give the commit, and none its parent") {
    const Sandbox box;
    commit_many_changes(box);
    const git::Changes changes = last_changes(box);
    git::apply_edits(changes.with({}), box.project());
    CHECK(box.shell("git add -A; git diff --cached --stat HEAD~").empty());
    git::apply_edits(changes.with(all_hunks_of(changes)), box.project());
    CHECK(box.shell("git add -A; git diff --cached --stat HEAD").empty());
}

TEST_CASE("git applies the patch from a commit to any set of its hunks") {
    const Sandbox box;
    commit_many_changes(box);
    const git::Changes changes = last_changes(box);
    stats::Random random(1);
    for (int trial = 0; trial < 10; ++trial) {
        git::Changes::Selection kept = all_hunks_of(changes);
        std::erase_if(kept, [&](std::size_t) { return trial == 0 || random.coin(); });
        const git::Edits edits = changes.with(kept);
        box.write("../home/patch", git::patch_between(changes.with(all_hunks_of(changes)), edits));
        box.shell("git add -A; git reset -q --hard; git apply ~/patch");
        for (const auto& [path, version] : edits) {
            INFO(path);
            REQUIRE(git::version_at(box.project() / path) == version);
        }
    }
}

TEST_CASE("uncommitted work has the hunks that its commit would") {
    const Sandbox box;
    box.shell("seq 9 > a; seq 9 > touched");
    const std::string head = box.commit("Before");
    box.shell("sed -i 's/[27]/x/' a; echo new > b; touch touched");
    const std::string files = box.fingerprint();
    const git::Changes changes = git::Changes::in_working_tree(git::Repository(box.project()), head);
    REQUIRE(changes.size() == 3);
    CHECK(changes.describe(1).line == 7);
    CHECK(changes.describe(1).patch == "@@ -7,1 +7,1 @@\n-7\n+x\n");
    CHECK(changes.file_of(2) == "b");
    CHECK(box.fingerprint() == files);
}

TEST_CASE("a function's hunks end where the function does") {
    const Sandbox box;
    box.write(
        "a.c",
        "int f(void)\n{\nagain:\n    return 1;\n}\nint n = 1;\nint g(void) { return 2; }\nint m = 1;\n");
    box.write("b.py",
              "@cached\ndef f(\n    a,\n):\n    x = 2\n\n    return 1\nn = 1\ndef g():\n    return 2\n");
    box.commit("Before");
    box.shell("sed -i 's/return 1/return 3/; s/m = 1/m = 3/' a.c b.py");
    box.commit("After");
    const git::Changes changes = last_changes(box);
    CHECK(changes.within_function("a.c", 1) == git::Changes::Selection{0});
    CHECK(changes.within_function("a.c", 7).empty());
    CHECK(changes.within_function("b.py", 1) == git::Changes::Selection{2});
    CHECK(changes.within_function("b.py", 9).empty());
    CHECK(changes.within_function("b.py", 900).empty());
}

TEST_CASE("edits touch nothing behind a link that leads out of the checkout") {
    const Sandbox box;
    box.shell("echo mine > ~/file; ln -s ~ folder");
    for (const git::FileVersion& version :
         {git::FileVersion(), git::FileVersion{git::FileMode::plain, "new"}}) {
        CHECK_THROWS_WITH(git::apply_edits({{"folder/file", version}}, box.project()), has("behind a link"));
        CHECK(box.shell("cat ~/file") == "mine");
    }
}
