#include "git/repository.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "build/workspace.hpp"
#include "git/ancestry.hpp"
#include "git/checkout.hpp"
#include "git/working_tree.hpp"
#include "search/graph.hpp"
#include "stats/random.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "util/files.hpp"
#include "util/strings.hpp"

using namespace regress;
using namespace regress::build;
using namespace regress::git;
using namespace regress::process;
using namespace regress::search;
using namespace regress::stats;
namespace fs = std::filesystem;
using Ids = std::vector<std::string>;

namespace {

// libgit2 reads only the first of these.
void start_each_kind(const Sandbox& box) {
    box.shell(GENERATE(
        "git init -q", "git init -q --object-format=sha256",
        "git init -q; git config core.repositoryformatversion 1; git config extensions.noop-v1 true"));
}

}  // namespace

TEST_CASE("a revision is found however it is spelled, and only a commit is") {
    const Sandbox box;
    start_each_kind(box);
    box.write("in/file", "old");
    const std::string first = box.commit("the first");
    box.shell("git tag -a -m one v1; echo new > in/file");
    const std::string second = box.commit("the second");
    const Repository repository(box.project());
    for (const std::string& name : Ids{"v1", "@~", "main^", "main@{1}", ":/the first", first.substr(0, 9)})
        CHECK(repository.resolve(name, "--good").id == first);
    for (const std::string& name : Ids{"", "--all", "^main", "v1..main", "main@{9}", "@{upstream}", "HEAD:in",
                                       "HEAD^{tree}", std::string(first.size(), '1')}) {
        INFO(name);
        CHECK_FALSE(repository.find(name));
    }
    const Commit head = repository.resolve("HEAD", "--bad");
    CHECK(fmt::format("{} {} {} {} {}", head.subject, head.author, head.date, repository.time_of(second),
                      repository.tree_of(second)) ==
          box.shell("git log -1 --format='%s %an <%ae> %as %ct %T'"));
    CHECK(repository.file_at(first, "in/file") == "old");
    CHECK_FALSE(repository.file_at(first, "in"));
    CHECK_FALSE(repository.file_at(first, "in/none"));
}

TEST_CASE(
    "a repository that git cannot read either is refused with git's reason, and none above it is taken") {
    const Sandbox box;
    box.commit("outer");
    box.shell(
        "mkdir -p empty/.git; git init -q new; git -C new config core.repositoryformatversion 1; "
        "git config -f new/.git/config extensions.future true");
    CHECK_THROWS_WITH(Repository(box.project() / "new"), has("future") && has("put a git that can read it"));
    CHECK_THROWS_WITH(Repository(box.project() / "empty"), has("cannot open the git repository"));
}

TEST_CASE("an unknown revision gets the nearest name or the reason") {
    const Sandbox box;
    start_each_kind(box);
    box.commit("root");
    const Repository repository(box.project());
    CHECK_THROWS_WITH(repository.resolve("mian", "--good"), has("--good") && has("did you mean 'main'?"));
    CHECK_THROWS_WITH(repository.resolve("HEAD~9", "--good"), has("no such ancestor"));
}

TEST_CASE("a history holds what git says lies between two commits, whatever their dates") {
    const Sandbox box;
    start_each_kind(box);
    Random random(1);
    constexpr std::size_t commits = 60;
    std::string stream;
    for (std::size_t i = 0; i < commits; ++i) {
        stream += fmt::format(
            "commit refs/tags/{0}\nmark :{1}\ncommitter T <t@example.invalid> {2} +0000\ndata "
            "<<END\n{0}\nEND\n",
            i, i + 1, 1'600'000'000 + 20'000 * (i + random.below(4)));
        const std::size_t first = i - random.below(std::clamp<std::size_t>(i, 1, 5));
        if (i > 0) stream += fmt::format("from :{}\n", first);
        if (first > 1 && random.coin()) stream += fmt::format("merge :{}\n", 1 + random.below(first - 1));
    }
    write_file(box.home() / "stream", stream);
    box.shell("git fast-import --quiet < ~/stream");
    const Repository repository(box.project());
    for (int trial = 0; trial < 30; ++trial) {
        const auto any = [&] {
            return repository.resolve(fmt::format("tags/{}", random.below(commits)), "").id;
        };
        const Ids ends{any(), any()};
        Ancestry ancestry(repository, ends[0], ends[1]);
        const Graph graph(ancestry.take_parents());
        std::vector<bool> held = graph.held_by(ancestry.number_of(ends[0]).value_or(0));
        Ids found;
        for (const Node node : graph.mark_held(ancestry.number_of(ends[1]).value_or(0), held))
            found.push_back(ancestry.id_of(node));
        std::ranges::sort(found);
        REQUIRE(join(found, "\n") == box.shell(fmt::format("git rev-list {}..{} | sort", ends[0], ends[1])));
    }
}

TEST_CASE("a checkout holds the commit with its submodules and tags") {
    const Sandbox box;
    box.shell("git init -q ~/library; cd ~/library; echo inner > file; git add file; git commit -qm inner");
    box.shell("git init -q; echo old > file; git submodule -q add ~/library library");
    const std::string old = box.commit("old");
    box.shell("git tag -a -m one v1; echo new > file");
    box.commit("new");
    const std::string before = box.fingerprint();

    check_out(parts_of(Repository(box.project()), old), box.home() / "tree");
    CHECK(box.shell("cd ~/tree; cat file library/file; git describe") == "old\ninner\nv1");
    CHECK(box.fingerprint() == before);
}

TEST_CASE("a commit whose files are missing is not checked out in part") {
    const Sandbox box;
    box.shell("echo content > file");
    const std::string commit = box.commit("one");
    box.shell(R"(rm -f .git/objects/$(git rev-parse HEAD:file | sed 's,..,&/,'))");
    CHECK_THROWS_WITH(check_out(parts_of(Repository(box.project()), commit), box.home() / "tree"),
                      has("check out"));
}

TEST_CASE("a copy of the working tree holds what git would see") {
    const Sandbox box;
    start_each_kind(box);
    box.shell("echo old > changed; touch deleted; echo ignored > .gitignore");
    box.commit("one");
    box.shell("echo new > changed; rm deleted; touch added ignored; ln -s changed link");
    const std::string before = box.fingerprint();

    WorkingTree(box.project(), box.home() / "cache").copy_to(box.home() / "tree");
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
