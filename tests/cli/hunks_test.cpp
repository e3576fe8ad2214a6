#include "tests/support/catch.hpp"
#include "tests/support/traced_project.hpp"

using namespace regress;

namespace {

// The build joins the parts into a script that prints the cost. It fails where that reads an unset variable.
struct HunkProject : Sandbox {
    HunkProject() {
        write("a.sh", "cost=100\n#\nfirst=0\n#\nlabel=old\n");
        write("b.sh", "second=0\n#\nnote=old\n#\nextra=0\n");
        write("z.sh", ": $label\n#\necho $((cost + first * second + extra))\n");
        commit("Start");
    }

    [[nodiscard]] Ran search_hunks(const std::string& options = "--good HEAD~") const {
        Ran ran =
            run("regress bisect --hunks --build 'cat *.sh > all; sh -u all' --run 'sh all' "
                "--extract '([0-9]+)' --format json " +
                options);
        UNSCOPED_INFO(ran.out << ran.err);
        return ran;
    }

    [[nodiscard]] std::string cost_after_revert(const Ran& ran) const {
        return shell("git apply '" + ran.text("/culprits/0/revert/file") + "' && cat *.sh | sh -u");
    }
};

std::string places_of_hunks(const Ran& ran) {
    std::string places;
    for (std::size_t hunk = 0; hunk < ran.size("/culprits/0/hunks"); ++hunk) {
        const std::string path = "/culprits/0/hunks/" + std::to_string(hunk);
        places += ran.text(path + "/file") + ":" + ran.text(path + "/line") + " ";
    }
    return places;
}

}  // namespace

TEST_CASE("two hunks that only hurt together are found, and their revert cures the bad end") {
    const HunkProject box;
    box.shell("sed -i 's/first=0/first=5/; s/second=0/second=10/; s/=old/=new/' a.sh b.sh");
    box.commit("Culprit");
    box.shell("sed -i '$a # later' a.sh");
    box.commit("Later");
    const std::string files = box.fingerprint();
    const Ran ran = box.search_hunks("--good HEAD~2");
    CHECK(ran.status == 1);
    CHECK(places_of_hunks(ran) == "a.sh:3 b.sh:1 ");
    CHECK(ran.number("/culprits/0/revert/ratio") == Approx(100.0 / 150));
    CHECK(box.fingerprint() == files);
    CHECK(box.shell("sh '" + ran.text("/culprits/0/builds/parent") + "/all'") == "100");
    CHECK(box.cost_after_revert(ran) == "100");
}

TEST_CASE("two hunks that each hurt are both found") {
    const HunkProject box;
    box.shell("sed -i 's/cost=100/cost=130/; s/extra=0/extra=30/; s/=old/=new/' a.sh b.sh");
    box.commit("Culprit");
    CHECK(places_of_hunks(box.search_hunks()) == "a.sh:1 b.sh:5 ");
}

TEST_CASE("a hunk comes with the new file that it needs, and a revert takes what needs it") {
    const HunkProject box;
    box.shell(R"(echo step=50 > 0.sh; sed -i 's/extra=0/extra=$step; used=1/; s/note=old/note=new/' b.sh;
                 echo ': $used' > c.sh; git mv z.sh y.sh)");
    box.commit("Culprit");
    const Ran ran = box.search_hunks();
    CHECK(places_of_hunks(ran) == "0.sh:1 b.sh:5 ");
    CHECK_THAT(ran.text("/notes"), has("also undoes 1 other hunk"));
    CHECK(box.cost_after_revert(ran) == "100");
    CHECK(box.shell("ls *.sh; grep note b.sh") == "a.sh\nb.sh\ny.sh\nnote=new");
}

TEST_CASE("a revert that no longer applies says so") {
    const HunkProject box;
    box.shell("sed -i 's/extra=0/extra=50/; s/note=old/note=new/' b.sh");
    box.commit("Culprit");
    box.shell("sed -i 's/extra=50/extra=50 # stays/' b.sh");
    box.commit("Later");
    const Ran ran = box.search_hunks("--good HEAD~2");
    CHECK(ran.text("/culprits/0/revert/applies") == "false");
    CHECK_THAT(ran.text("/culprits/0/revert/patch"), has("-extra=50\n+extra=0\n"));
}

TEST_CASE("the hunks of uncommitted work are searched, and a search that ran out of budget goes on") {
    const HunkProject box;
    box.shell("sed -i 's/extra=0/extra=50/; s/=old/=new/' a.sh b.sh");
    const std::string files = box.fingerprint();
    const Ran cut_short = box.search_hunks("--good HEAD --max-runs 75");
    CHECK(cut_short.size("/culprits") == 1);
    CHECK_THAT(cut_short.text("/notes"), has("The budget ended the search"));
    const Ran ran = box.search_hunks("--good HEAD");
    CHECK(ran.number("/resumed_runs") > 0);
    CHECK(places_of_hunks(ran) == "b.sh:5 ");
    CHECK(box.fingerprint() == files);
    CHECK(box.cost_after_revert(ran) == "100");
}

TEST_CASE("the hunk in the function that the profile blames is tried first") {
    const TracedProject box;
    box.set_costs(101, 350, 2);
    box.commit("Culprit");
    const Ran ran = box.run(std::string("regress bisect --good HEAD~ --hunks --build true --format json") +
                            TracedProject::options);
    CHECK(places_of_hunks(ran) == "stages.py:6 ");
    CHECK(ran.number("/builds") == 4);
}

TEST_CASE("a mix of hunks that never ends is given up") {
    const Sandbox box;
    const auto write = [&](const std::string& step, const std::string& limit) {
        box.write("b.sh", "step=" + step + "\n#\nlimit=" + limit +
                              "\n#\n[ $((limit % step)) = 0 ] || exec sleep 999; echo $limit\n");
    };
    write("2", "30");
    box.commit("start");
    write("3", "99");
    box.commit("slower");
    const Ran ran =
        box.run("regress bisect --good HEAD~ --hunks --run 'sh b.sh' --extract '([0-9]+)' --format json");
    CHECK(ran.size("/culprits/0/hunks") == 2);
}

TEST_CASE("a search among hunks that is stopped says how far it got") {
    const Sandbox box;
    box.shell("seq 40 > a; seq 40 > b; seq 40 > cost");
    box.commit("start");
    box.shell("sed -i 's/0$/0x/' a b cost; sed -i 1s/1/9x/ cost");
    box.commit("slower");
    // The build stops the job at the first mix with only some of that file's hunks.
    const Ran ran = box.run(
        "regress bisect --good HEAD~ --hunks --run 'head -c1 cost' --extract '([0-9]+)' --format json "
        "--build 'case $(grep -c x cost) in [1-4]) kill -INT $PPID; sleep 9; esac'");
    CHECK_THAT(ran.text("/notes"),
               has("The search among the 13 hunks") && has("5 hunks in cost seemed to be enough"));
}

TEST_CASE("a chain of new helpers takes fewer builds than there are hunks") {
    const Sandbox box;
    const auto write = [&](bool is_new) {
        std::string text;
        std::string last = "20";
        for (int part = 1; part <= 24; ++part) {
            const std::string name = "step" + std::to_string(part);
            text += "#\n";
            if (part % 6 != 0) text += name + (is_new ? "=1\n" : "=0\n");
            if (part % 6 == 0 && is_new) text += name + "=" + std::exchange(last, "$" + name) + "\n";
        }
        box.write("p.sh", text + "#\necho " + (is_new ? last : "10") + "\n");
        box.commit("Commit");
    };
    write(false);
    write(true);
    const Ran ran = box.run(
        "regress bisect --good HEAD~ --hunks --build 'sh -u p.sh' --run 'sh p.sh' --extract '([0-9]+)' "
        "--format json");
    CHECK(places_of_hunks(ran) == "p.sh:12 p.sh:24 p.sh:36 p.sh:48 p.sh:50 ");
    CHECK(ran.number("/builds") < 20);
}

TEST_CASE("a report for upstream leads with the finding, holds the patch, and has nothing private") {
    const Sandbox box;
    box.write("b.sh", "echo took 10\n");
    box.commit("Start");
    box.write("b.sh", "echo took 20\n");
    box.write("notes", "more\n");
    box.commit("Take *longer*, as bob@example.org asks");
    CHECK(box.run("regress bisect --good HEAD~ --hunks --build true --run 'sh b.sh' --extract 'took (.*)' "
                  "--report ~/r.md --report ~/r.html")
              .status == 1);
    const std::string markdown = box.shell("cat ~/r.md");
    CHECK_THAT(markdown.substr(0, markdown.find('\n')), has("longer") && has("2.00 times worse"));
    CHECK_THAT(markdown, has("-echo took 20") && has("+echo took 10"));
    CHECK_THAT(box.shell("cat ~/r.md ~/r.html"), !has(box.shell("git log -1 --format=%ae")) &&
                                                     !has("bob@example") && !has("/regress/builds") &&
                                                     !has("/regress/journals"));
}
