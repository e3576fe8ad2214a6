#include "repo/repository.hpp"

#include "repo/checkout.hpp"
#include "repo/workspace.hpp"
#include "store/files.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;
namespace fs = std::filesystem;
using Ids = std::vector<std::string>;

TEST_CASE("the line between two commits follows first parents") {
    const Sandbox box;
    const std::string root = box.commit("root");
    box.shell("git checkout -qb side");
    const std::string side = box.commit("side");
    box.shell("git checkout -q main");
    const std::string main = box.commit("main");
    const std::string merge = box.shell("git merge -q --no-edit side >&2; git rev-parse HEAD");
    const Repository repository(box.project());

    CHECK(repository.first_parent_line(root, merge) == Ids{root, main, merge});
    CHECK(repository.first_parent_line(side, merge) == Ids{side, merge});
    CHECK_THROWS_WITH(repository.first_parent_line(merge, root), has("swap them"));
    CHECK_THROWS_WITH(repository.first_parent_line(side, main), has("merge base") && has(short_id(root)));
    CHECK_THROWS_WITH(repository.first_parent_line(root, root), has("are both"));
    CHECK_THROWS_WITH(repository.resolve("mian", "--good"), has("--good") && has("did you mean 'main'?"));
    CHECK_THROWS_WITH(repository.resolve("HEAD~9", "--good"), has("no such ancestor"));
}

TEST_CASE("a shallow clone is read up to its edge") {
    const Sandbox box;
    box.commit("first");
    const std::string second = box.commit("second");
    const std::string third = box.commit("third");
    box.shell(R"(git clone -q --depth 2 "file://$PWD" ~/clone)");
    const Repository repository(box.home() / "clone");
    CHECK(repository.first_parent_line(second, third) == Ids{second, third});
    CHECK_THROWS_WITH(repository.resolve("HEAD~2", "--good"), has("--unshallow"));
}

TEST_CASE("a checkout holds the commit with its submodules and tags") {
    const Sandbox box;
    box.shell("git init -q ~/library; cd ~/library; echo inner > file; git add file; git commit -qm inner");
    box.shell("git init -q; echo old > file; git submodule -q add ~/library library");
    const std::string old = box.commit("old");
    box.shell("git tag -a -m one v1; echo new > file");
    box.commit("new");
    const std::string before = box.fingerprint();

    CHECK(check_out(Repository(box.project()), old, box.home() / "tree").empty());
    CHECK(box.shell("cd ~/tree; cat file library/file; git describe") == "old\ninner\nv1");
    CHECK(box.fingerprint() == before);
}

TEST_CASE("a commit whose files are missing is not checked out in part") {
    const Sandbox box;
    box.shell("echo content > file");
    const std::string commit = box.commit("one");
    box.shell(R"(rm -f .git/objects/$(git rev-parse HEAD:file | sed 's,..,&/,'))");
    CHECK_THROWS_WITH(check_out(Repository(box.project()), commit, box.home() / "tree"), has("check out"));
}

TEST_CASE("a copy of the working tree holds what git would see") {
    const Sandbox box;
    box.shell("echo old > changed; touch deleted; echo ignored > .gitignore");
    box.commit("one");
    box.shell("echo new > changed; rm deleted; touch added ignored; ln -s changed link");
    const std::string before = box.fingerprint();

    copy_working_tree(Repository(box.project()), box.home() / "tree", box.home() / "cache");
    CHECK(box.shell("cd ~/tree; ls; cat link") == "added\nchanged\nlink\nnew");
    CHECK(box.fingerprint() == before);
}

TEST_CASE("a workspace removes its own folders and abandoned ones but no others") {
    const Sandbox box;
    const fs::path cache = box.home() / "cache";
    write_file(cache / "work/job-killed/file", "left behind");
    Workspace living(cache);
    const fs::path kept = living.new_folder();
    CHECK_FALSE(fs::exists(cache / "work/job-killed"));

    const fs::path gone = Workspace(cache).new_folder();
    CHECK(gone.native().size() == kept.native().size());
    CHECK_FALSE(fs::exists(gone));
    CHECK(fs::exists(kept));
}
