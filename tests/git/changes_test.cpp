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

// libgit2 reads a repository of the first kind, and the git program one of the second.
void start_with_each_hash(const Sandbox& box) {
    box.shell(std::string("git init -q --object-format=") + GENERATE("sha1", "sha256"));
}

// A commit with every kind of change.
void commit_many_changes(const Sandbox& box) {
    start_with_each_hash(box);
    box.shell(
        R"(seq 40 > lines; seq 100 140 > 'old name'; echo x > gone; printf 'a\0b' > binary; echo x > script;
                 printf 'no end' > open; ln -s lines link; : > empty; echo y > tool; chmod +x tool)");
    box.commit("Before");
    box.shell(R"(sed -i '1i first
                 5d; 20s/$/!/; $a last' lines; mkdir in; mv 'old name' in/new; echo more >> in/new; rm gone empty;
                 printf 'a\0c' > binary; chmod +x script; printf '\nstill' >> open; ln -sf open link; echo z >> tool;
                 echo fresh > é; printf 'n\0' > new-binary)");
    box.commit("After");
}

// Its files are stored otherwise than they are checked out. Each has two hunks to come.
std::string commit_filtered_files(const Sandbox& box) {
    box.shell(
        R"(git init -q; git config filter.hide.clean 'tr a-z n-za-m'; git config filter.hide.smudge 'tr a-z n-za-m'
                 printf '*.dat filter=hide\n*.bat text eol=crlf\n*.id ident\n' > .gitattributes
                 printf 'old\n-\nold\n' > a.dat; printf 'old\r\n-\r\nold\r\n' > b.bat
                 printf 'old\n$Id$\nold\n' > c.id)");
    const std::string commit = box.commit("Before");
    box.shell("rm c.id; git checkout c.id; sed -i s/old/new/ a.dat b.bat c.id");
    return commit;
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
    start_with_each_hash(box);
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

TEST_CASE("the patch that takes back uncommitted binary files applies") {
    const Sandbox box;
    start_with_each_hash(box);
    box.shell(R"(printf 'a\0' > changed)");
    const std::string head = box.commit("Before");
    box.shell(R"(printf 'b\0' | tee changed staged > untracked; git add staged)");
    const git::Changes changes = git::Changes::in_working_tree(git::Repository(box.project()), head);
    box.write("../home/patch", git::patch_between(changes.with(all_hunks_of(changes)), changes.with({})));
    CHECK(box.shell("git apply ~/patch; git reset -q; git status --porcelain").empty());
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
         {git::FileVersion(), git::FileVersion::of_text(git::FileMode::plain, "new")}) {
        CHECK_THROWS_WITH(git::apply_edits({{"folder/file", version}}, box.project()), has("behind a link"));
        CHECK(box.shell("cat ~/file") == "mine");
    }
}

TEST_CASE("a generated file is one hunk") {
    const Sandbox box;
    box.shell(
        "(echo '/* Generated by re2c 3.0 */'; seq 40) > scanner.c; (echo '// The ids are generated by us.'; "
        "seq 40) > own.c");
    box.commit("Before");
    box.shell("sed -i 's/0$/0x/' scanner.c own.c");
    box.commit("After");
    CHECK(last_changes(box).size() == 1 + 4);
}

TEST_CASE("a mix is checked out through git's filters, and its patch applies") {
    const std::string hash = GENERATE("sha1", "sha256");
    for (const bool is_committed : {true, false}) {
        const Sandbox box;
        box.shell("git init -q --object-format=" + hash);
        const std::string parent = commit_filtered_files(box);
        if (is_committed) box.commit("After");
        const git::Repository repository(box.project());
        const std::string files = box.fingerprint();
        const git::Changes changes =
            is_committed ? last_changes(box) : git::Changes::in_working_tree(repository, parent);
        REQUIRE(changes.size() == 6);
        const git::Edits mix = changes.with({0, 2, 4});
        git::check_out(git::parts_of(repository, parent), box.home() / "a:\"mix", mix);
        CHECK(box.fingerprint() == files);
        const std::string id = box.shell(R"(printf 'new\n$Id$\nold\n' | git hash-object --stdin)");
        const std::string expected = "new\n-\nold\nnew\r\n-\r\nold\r\nnew\n$Id: " + id + " $\nold";
        CHECK(box.shell("cd ~/a*mix; cat a.dat b.bat c.id") == expected);
        box.write("../home/patch", git::patch_between(changes.with(all_hunks_of(changes)), mix));
        CHECK(box.shell("git apply ~/patch; cat a.dat b.bat c.id") == expected);
    }
}

TEST_CASE("a mix is checked out by its own attributes") {
    const Sandbox box;
    box.shell("echo a > file");
    const std::string parent = box.commit("Before");
    box.shell("echo 'file text eol=crlf' > .gitattributes");
    const git::Repository repository(box.project());
    git::check_out(git::parts_of(repository, parent), box.home() / "mix",
                   git::Changes::in_working_tree(repository, parent).with({0}));
    CHECK(box.shell("wc -c < ~/mix/file") == "3");
}

TEST_CASE("a very large file is one hunk that is not held in memory, and its patch has only what differs") {
    const Sandbox box;
    box.shell("git init -q; git config core.compression 0; seq 2400000 > large");
    const std::string parent = box.commit("Before");
    box.shell("sed -i '1000000s/$/x/; 1000100d' large");
    const git::Repository repository(box.project());
    const git::Changes changes = git::Changes::in_working_tree(repository, parent);
    REQUIRE(changes.size() == 1);
    for (const git::Edits& edits : {changes.with({}), changes.with({0})})
        CHECK_FALSE(std::holds_alternative<git::FileVersion::Text>(edits.at("large").source));
    git::check_out(git::parts_of(repository, parent), box.home() / "mix", changes.with({0}));
    CHECK(box.shell("cmp large ~/mix/large").empty());
    const std::string patch = git::patch_between(changes.with({0}), changes.with({}));
    CHECK_THAT(patch, has("@@ -999997,7 +999997,7 @@"));
    box.write("../home/patch", patch);
    CHECK(box.shell("git apply ~/patch; git status --porcelain").empty());
}
