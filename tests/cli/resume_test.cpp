#include "tests/support/catch.hpp"
#include "tests/support/costed.hpp"

using namespace regress;

namespace {

// Each build and run logs a line, then runs its trap, which may end the job.
class Interruptible {
public:
    Interruptible() : ids_(commit_costs(box, {"10", "10", "10", "10", "10", "12", "12", "12", "12"})) {
        box.shell("touch ~/builds-trap ~/runs-trap; echo 'cat built' > driver");
    }

    [[nodiscard]] std::string command() const {
        return "regress bisect --format json --good " + ids_[0] +
               R"( --build 'echo >> ~/builds; . ~/builds-trap; cp cost built' --extract '(\d+)')"
               R"( --run 'echo >> ~/runs; . ~/runs-trap; . "$REGRESS_ROOT/driver"' )";
    }

    [[nodiscard]] Ran run_until(const std::string& log, int lines, const std::string& action) const {
        box.shell("cat > ~/" + log + "-trap <<'END'\n[ $(wc -l < ~/" + log + ") != " + std::to_string(lines) +
                  " ] || { " + action + "; }\nEND");
        box.shell("touch ~/runs ~/builds");
        Ran ran = box.run(command());
        box.shell(": > ~/" + log + "-trap");
        return ran;
    }

    [[nodiscard]] const std::string& culprit() const { return ids_[5]; }

    Sandbox box;

private:
    std::vector<std::string> ids_;
};

}  // namespace

TEST_CASE("after Ctrl-C or kill -9 in a run the same command goes on") {
    const std::string signal = GENERATE("INT", "KILL");
    const int at = GENERATE(1, 7, 14);
    const Interruptible job;
    CHECK(job.run_until("runs", at, "kill -" + signal + " $PPID; exit 1").status > 128);
    const Ran ran = job.box.run(job.command());
    CHECK(ran.text("/culprits/0/commit") == job.culprit());
    CHECK(lines_in(job.box, "builds") == 5);
    // No more than the pair under way, with its warm-ups, is lost.
    CHECK(ran.number("/resumed_runs") >= at - 4);
    CHECK(lines_in(job.box, "runs") <= ran.number("/runs") + 4);
}

TEST_CASE("kill -9 in a build ends that build and repeats no other") {
    const Interruptible job;
    const std::string hang =
        "mkfifo ~/pipe; exec 9<> ~/pipe; echo $$ > ~/stray; kill -9 $PPID; read -r line <&9";
    CHECK(job.run_until("builds", 4, hang).status == 137);
    CHECK(job.box.run(job.command()).text("/culprits/0/commit") == job.culprit());
    CHECK(lines_in(job.box, "builds") == 6);
    CHECK(job.box.run("grep -q 'State:.[RS]' /proc/$(cat ~/stray)/status").status != 0);
    CHECK(job.box.shell("ls ~/.cache/regress/work").empty());
}

TEST_CASE("a full disk stops the job, which goes on once there is room") {
    const Interruptible job;
    const Ran full = job.run_until("builds", 4, "echo 'No space left on device'; exit 1");
    CHECK(full.status == 3);
    CHECK_THAT(full.err, has("the disk is full") && has("same command"));
    const Ran ran = job.box.run(job.command());
    CHECK(ran.text("/culprits/0/commit") == job.culprit());
    CHECK(ran.number("/resumed_runs") > 0);
    CHECK(ran.number("/builds") == 2);
}

TEST_CASE("a larger budget goes on, and a finished or changed job starts over") {
    const Interruptible job;
    const auto resumed_after_a_stop = [&](const std::string& before, const std::string& options) {
        REQUIRE(job.box.run(job.command() + "--max-runs 12").status == 4);
        const Ran ran = job.box.run(before + job.command() + options);
        CHECK(ran.text("/culprits/0/commit") == job.culprit());
        return ran.number("/resumed_runs");
    };
    CHECK(resumed_after_a_stop("", "") >= 10);
    CHECK(job.box.run(job.command()).number("/resumed_runs") == 0);
    CHECK(resumed_after_a_stop("", "--fresh") == 0);
    CHECK(resumed_after_a_stop("echo >> driver; ", "") == 0);
}

TEST_CASE("a damaged journal is refused untouched") {
    const Interruptible job;
    REQUIRE(job.box.run(job.command() + "--max-runs 12").status == 4);
    job.box.shell("for file in ~/.cache/regress/journals/*/journal.sqlite; do seq 2000 > \"$file\"; done");
    const Ran ran = job.box.run(job.command());
    CHECK(ran.status == 2);
    CHECK_THAT(ran.err, has("journal.sqlite") && has("--fresh"));
    CHECK(job.box.shell("wc -l < \"$(ls ~/.cache/regress/journals/*/journal.sqlite)\"") == "2000");
    CHECK(job.box.run(job.command() + "--fresh").status == 1);
}

TEST_CASE("bisects at once share their artifacts, and none builds or runs during another's run") {
    const Sandbox box;
    const auto ids = commit_costs(box, {"10", "10", "10", "12", "12", "12", "12"});
    const std::string command =
        "regress bisect --format json --good " + ids[0] +
        R"( --build 'echo >> ~/builds; [ ! -e ~/running ] || echo >> ~/clashes; cp cost built' --extract '(\d+)')"
        " --artifact built --run 'mkdir ~/running || echo >> ~/clashes; cat built; rmdir ~/running' ";
    std::ignore = box.run("for job in 1 2 3; do " + command + "> ~/job$job & done; wait");
    for (const char* job : {"1", "2", "3"})
        CHECK(box.run(std::string("cat ~/job") + job).text("/culprits/0/commit") == ids[3]);
    CHECK(lines_in(box, "clashes") == 0);
    CHECK(lines_in(box, "builds") <= 5);
}

TEST_CASE("a bisect goes on only in the environment in which it began") {
    const Sandbox box;
    commit_costs(box, {"1", "1", "2", "2"});
    const std::string job =
        " regress bisect --good HEAD~3 --run 'echo $((100 + N * $(cat cost)))' --extract '([0-9]+)' --format "
        "json";
    CHECK(box.run("N=50" + job + " --max-runs 10").status == 4);
    const Ran other = box.run("N=0" + job);
    CHECK(other.text("/verdict") == "unchanged");
    CHECK_THAT(other.err, has("Starting anew"));
    CHECK(box.run("N=50" + job).number("/resumed_runs") > 0);
}
