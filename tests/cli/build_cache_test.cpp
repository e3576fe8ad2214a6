#include <set>

#include "tests/support/catch.hpp"
#include "tests/support/costed.hpp"

using namespace regress;

namespace {

Ran compare_last_two(const Sandbox& box, const std::string& options, const std::string& before = "") {
    return box.run(before + " regress compare --format json --rev HEAD~ --rev HEAD " + costed_run + options);
}

}  // namespace

TEST_CASE("builds and failures are cached, for bisect and compare alike") {
    const Sandbox box;
    const auto ids = commit_costs(box, {"10", "10", "broken", "12", "12"});
    const double builds = bisect_costs(box, ids[0]).number("/builds");
    const Ran again = bisect_costs(box, ids[0], "--format json --fresh");
    CHECK(again.number("/builds") == 0);
    CHECK_THAT(again.text("/skipped/0/error"), has("syntax error"));
    CHECK(box.run("regress compare --rev " + ids[0] + costed_build + costed_run).status == 1);
    CHECK(lines_in(box, "builds") == builds);

    CHECK_THAT(box.shell("regress cache show"), has("failed build") && has("Step 2"));
    box.shell("regress cache clear --failures");
    CHECK(bisect_costs(box, ids[0]).number("/builds") == 1);
    box.shell("regress cache clear");
    CHECK(box.run("regress cache show --format json").size("/entries") == 0);
}

TEST_CASE("a side that the user names is built again after a failure") {
    const Sandbox box;
    commit_costs(box, {"10", "12"});
    const std::string build = "--build 'cat ~/tool cost > built'";
    CHECK(compare_last_two(box, build).status == 3);
    CHECK(compare_last_two(box, build, "touch ~/tool;").status == 1);
}

TEST_CASE("whatever goes into a build is in its key") {
    const Sandbox box;
    commit_costs(box, {"10", "12"});
    box.shell("mkdir ~/bin; echo true > ~/bin/cc; chmod +x ~/bin/cc; touch ~/input 'my driver' unrelated");
    const std::string options =
        R"(--build-input ~/input --build 'cat "$REGRESS_ROOT/my driver" cost > built; echo >> "$REGRESS_ROOT"/log' )";
    const auto builds_after = [&](const std::string& change, const std::string& more = "") {
        return compare_last_two(box, options + more, change + " PATH=~/bin:$PATH").number("/builds");
    };
    CHECK(builds_after("") == 2);
    CHECK(builds_after("echo >> unrelated; touch 'my driver';") == 0);
    CHECK(builds_after("echo >> 'my driver';") == 2);
    CHECK(builds_after("echo >> ~/input;") == 2);
    CHECK(builds_after("echo >> ~/bin/cc;") == 2);
    CHECK(builds_after("CXXFLAGS=-O3") == 2);
    CHECK(builds_after("", "--env MODE=fast") == 2);
}

TEST_CASE("a failure by a signal or a full disk is not cached") {
    const Sandbox box;
    const auto ids = commit_costs(box, {"10", "12", "12"});
    const std::string transient =
        GENERATE("kill -9 $$", "sh -c 'kill -9 $$'; exit $?", "echo 'cc: No space left on device'; exit 1",
                 "echo 'g++: fatal error: Killed signal terminated program cc1plus'; exit 2");
    box.shell("cat > ~/mishap <<'END'\n" + transient + "\nEND");
    const std::string command = "regress bisect --format json --good " + ids[0] +
                                " --build '[ $(wc -l < changes) != 2 ] || . ~/mishap; cp cost built'" +
                                costed_run;
    CHECK_THAT(box.run(command).out, !has("\"candidates\": [\"" + ids[1] + "\"]"));
    const Ran again = box.run(": > ~/mishap; " + command);
    CHECK(again.text("/culprits/0/candidates") == "[\"" + ids[1] + "\"]");
    CHECK(again.number("/builds") == 1);
}

TEST_CASE("the cache stays within its limit, and drops the oldest first") {
    const Sandbox box;
    const auto ids = commit_costs(box, {"10", "11", "12", "13"});
    const auto builds_for = [&](const std::string& id) {
        const std::string build = " --build 'head -c 1000000 /dev/urandom > bulk; cp cost built'";
        return box
            .run("regress run --format json --runs 1 --cache-limit 2.5M --rev " + id + build + costed_run)
            .number("/builds");
    };
    CHECK(builds_for(ids[0]) + builds_for(ids[1]) + builds_for(ids[0]) + builds_for(ids[2]) == 3);
    CHECK(box.run("regress cache show --format json").number("/bytes") < 2.5 * 1024 * 1024);
    CHECK(builds_for(ids[0]) == 0);
    CHECK(builds_for(ids[1]) == 1);
}

TEST_CASE("with artifacts, builds go on in one place and only those are kept") {
    const Sandbox box;
    const auto ids = commit_costs(box, {"10", "10", "10", "12", "12", "12"});
    const std::string build =
        " --build 'pwd >> ~/places; [ -e bulk ] || echo >> ~/full; touch bulk; [ built -nt cost ] || cp cost "
        "built'";
    const Ran ran = box.run(
        "regress bisect --no-isolation-check --format json --artifact 'bui*' --good " + ids[0] + build +
        R"cmd( --run '[ ! -e bulk -a ! -e "$(tail -1 ~/places)" ] && cat built' --extract '(\d+)')cmd");
    CHECK(ran.text("/culprits/0/commit") == ids[3]);
    CHECK(box.shell("sort -u ~/places | wc -l") == "1");
    CHECK(lines_in(box, "full") == 1);
    CHECK(box.shell("find ~/.cache/regress/builds -name bulk").empty());
    CHECK_THAT(compare_last_two(box, "--build true --artifact nothing").err, has("--artifact 'nothing'"));
}

TEST_CASE("a program loads its own commit's library, not the build folder's") {
    const Sandbox box;
    box.shell(
        R"(printf '#include <stdio.h>\nint cost(void);\nint main(void) { printf("%%d", cost()); }' > main.c)");
    commit_costs(box, {"10", "12"});
    const std::string command =
        R"cmd(regress compare --format json --rev HEAD~ --rev HEAD --run ./main --extract '(\d+)' --artifact main --build '
              echo "int cost(void) { return $(cat cost); }" | cc -shared -fPIC -xc - -o libcost.so
              cc main.c -L. -lcost -Wl,--disable-new-dtags,-rpath,"$PWD" -o main' )cmd";
    CHECK(box.run(command + "--artifact '**/*.so'").number("/results/0/ratio") == Approx(1.2));
    const Ran without = box.run(command);
    CHECK(without.status == 3);
    CHECK_THAT(without.err, has("libcost.so") && has("--artifact"));
}

TEST_CASE("identical artifacts that behave differently are searched after all") {
    const Sandbox box;
    const auto ids = commit_costs(box, {"10", "10", "12", "12", "12"});
    const Ran ran = box.run("regress bisect --format json --good " + ids[0] +
                            " --build 'touch built' --artifact built --run 'cat cost' --extract '([0-9]+)'");
    CHECK(ran.text("/culprits/0/commit") == ids[2]);
    CHECK_THAT(ran.text("/notes"), has("shortcut was dropped"));
}

TEST_CASE("what one commit's build leaves behind does not fail another's") {
    const Sandbox box;
    commit_costs(box, {"10", "12"});
    const Ran ran = compare_last_two(box, "--build '[ ! -e built ] && cp cost built' --artifact built");
    CHECK(ran.number("/results/0/ratio") == Approx(1.2));
}

TEST_CASE("a few incremental checkouts serve a build that cannot be moved") {
    const Sandbox box;
    const auto ids = commit_costs(box, {"10", "10", "10", "12", "12", "12", "15", "15", "15"});
    const std::string checkouts = GENERATE("2", "3");
    const Ran ran = box.run(
        "regress bisect --format json --good " + ids[0] + " --checkouts " + checkouts +
        R"cmd( --build '[ -e place ] || echo >> ~/full; pwd > place; cp cost built' --run 'cat "$(cat place)/built"')cmd"
        " --extract '([0-9]+)'");
    REQUIRE(ran.size("/culprits") == 2);
    CHECK(std::set{ran.text("/culprits/0/commit"), ran.text("/culprits/1/commit")} ==
          std::set{ids[3], ids[6]});
    CHECK(lines_in(box, "full") == std::stoi(checkouts));
    CHECK(ran.number("/builds") <= 28);
}

TEST_CASE("two installs of one Python package stay apart") {
    const Sandbox box;
    const std::string how = GENERATE("", "--checkouts 2", "--artifact cost");
    box.shell(R"(mkdir package; echo 'from .cost import cost' > package/__init__.py)");
    commit_costs(box, {"10", "12"});
    const Ran ran = box.run(
        R"cmd(regress compare --format json --rev HEAD~ --rev HEAD --extract '(\d+)' --env 'PYTHONPATH={prefix}' \
              --build 'cp -r package {prefix}; echo "cost = $(cat cost)" > {prefix}/package/cost.py' \
              --run 'cd / && /usr/bin/python3 -S -c "import package; print(package.cost)"' )cmd" +
        how);
    CHECK(ran.number("/results/0/ratio") == Approx(1.2));
}

TEST_CASE("a job neither sees nor removes what the runs of a living job have written") {
    const Sandbox box;
    commit_costs(box, {"10"});
    const auto [build, folder, builds] = GENERATE(table<std::string, std::string, int>({
        {"'cp cost built'", ".", 1},
        {"'cp cost built' --checkouts 2", ".", 1},
        {"'cp cost built; cp cost {prefix}' --artifact built", "{prefix}", 1},
        {"'cp cost built' --artifact built", "{prefix}", 0},
    }));
    CAPTURE(build);
    // The second job runs within the first one's run, and so takes no turn of its own.
    const std::string job =
        "regress run --runs 1 --warmup 0 --no-isolation-check --rev HEAD --format json --extract '^([0-9]+)' "
        "--build " +
        build;
    box.write("../home/second", "cd ~/../project; unset CCACHE_BASEDIR CCACHE_NOHASHDIR\n" + job +
                                    " --run 'ls " + folder + " | grep -c mine; true' > ~/report");
    const Ran first =
        box.run(job + " --run 'cd " + folder + "; touch mine; sh ~/second; ls | grep -c mine; true'");
    CHECK(first.number("/results/0/a/median") == 1);
    const Ran second = box.run("cat ~/report");
    CHECK(second.number("/results/0/a/median") == 0);
    CHECK(second.number("/builds") == builds);
    CHECK(box.run("sh ~/second; cat ~/report").number("/builds") == 0);
}

TEST_CASE("sides with the same files share a build, even if they are made at once") {
    const Sandbox box;
    commit_costs(box, {"10"});
    box.shell("git commit -q --allow-empty -m same");
    const std::string how = GENERATE("", " --jobs 2", " --jobs 2 --artifact built", " --checkouts 2");
    CHECK(compare_last_two(box, costed_build + how).number("/builds") == 1);
}

TEST_CASE("a comparison with more sides than checkouts keeps each side's build") {
    const Sandbox box;
    commit_costs(box, {"10", "20", "40", "30"});
    for (const int builds : {4, 0}) {
        const Ran ran = box.run(std::string("regress compare --format json --checkouts 2 --rev HEAD~3 --rev "
                                            "HEAD~2 --rev HEAD~ --rev HEAD") +
                                costed_build + costed_run);
        CHECK(ran.number("/results/0/ratio") == Approx(2));
        CHECK(ran.number("/results/1/ratio") == Approx(4));
        CHECK(ran.number("/results/2/ratio") == Approx(3));
        CHECK(ran.number("/builds") == builds);
    }
}

TEST_CASE("one benchmark's artifacts are not built in another's checkout") {
    const Sandbox box;
    const std::string rest = "run = 'cat built'\nextract = '([0-9]+)'\nbuild = 'cp cost built'\n";
    box.write("regress.toml", "[[benchmark]]\nname = 'a'\ncheckouts = 2\n" + rest +
                                  "[[benchmark]]\nname = 'b'\nartifact = 'built'\n" + rest);
    commit_costs(box, {"10", "12"});
    const Ran ran = box.run("regress compare --format json --rev HEAD~ --rev HEAD");
    INFO(ran.err);
    CHECK(ran.number("/results/0/ratio") == Approx(1.2));
    CHECK(ran.number("/results/1/ratio") == Approx(1.2));
}
