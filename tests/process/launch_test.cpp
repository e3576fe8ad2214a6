#include "process/launch.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;
using namespace regress::process;

TEST_CASE("each way of failing is named") {
    const Sandbox box;
    const auto problem = [&](const std::string& line) { return launch(box.command(line), {}).problem; };
    CHECK(problem("true").empty());
    CHECK(problem("exit 7") == "exited with status 7");
    CHECK_THAT(problem("kill -9 $$"), has("signal 9"));
    CHECK_THAT(problem("./absent"), has("'./absent' was not found"));
    box.shell("echo true > plain");
    CHECK_THAT(problem("./plain"), has("Permission denied"));
    box.shell("chmod +x plain");
    CHECK(problem("./plain").empty());
}

TEST_CASE("each way of ending has its type") {
    const Sandbox box;
    const auto run = [&](const std::string& line) { return launch(box.command(line), {}); };
    const Outcome exited = run("exit 125");
    CHECK((exited.ending == Ending::exited && exited.status == 125 && !exited.was_cut_short()));
    const Outcome killed = run("kill -9 $$");
    CHECK((killed.ending == Ending::signalled && killed.status == 9 && killed.was_killed()));
    // This is how a shell tells that its child crashed.
    const Outcome crashed = run("exit 139");
    CHECK((crashed.signal() == 11 && crashed.was_cut_short() && !crashed.was_killed()));
    CHECK_FALSE(launch(box.command("exit 137"), {.accepted_exits = {137}}).was_cut_short());
    const Outcome late = launch(box.command("sleep 600"), {.timeout = 0.05});
    CHECK((late.timed_out() && late.was_cut_short() && !late.was_killed()));
    CHECK(run("./absent").ending == Ending::not_found);
    box.shell("echo true > plain");
    CHECK(run("./plain").ending == Ending::not_started);
}

TEST_CASE("only the end of a flood of output is kept") {
    const Sandbox box;
    const Outcome outcome = launch(box.command("seq 500000; echo last >&2"), {});
    CHECK(outcome.last_lines.size() < 200);
    CHECK(outcome.last_lines.ends_with("499999\n500000\nlast"));
}

TEST_CASE("a timeout ends the whole group even if it ignores SIGTERM") {
    const Sandbox box;
    const Outcome outcome =
        launch(box.command("trap '' TERM; exec 9>lock; flock 9; sleep 600 & sleep 600"), {.timeout = 0.3});
    CHECK_THAT(outcome.problem, has("time limit"));
    // The lock is free only once every process that inherited it has gone.
    CHECK(box.run("flock -w 60 lock true").status == 0);
}

TEST_CASE("a run ends with its process and gets no input") {
    const Sandbox box;
    CHECK(launch(box.command("sleep 600 & cat"), {.timeout = 60}).problem.empty());
}

TEST_CASE("a child runs on the chosen CPUs and we do not stay there") {
    const Sandbox box;
    const Cpus before = allowed_cpus();
    const int cpu = *before.rbegin();
    const Outcome outcome = launch(box.command("grep Cpus_allowed_list /proc/self/status"), {.cpus = {cpu}});
    CHECK(outcome.last_lines == "Cpus_allowed_list:\t" + std::to_string(cpu));
    CHECK(allowed_cpus() == before);
    CHECK_THROWS_WITH(parse_cpus("9999", "--cpus"), has("CPU 9999 is not available"));
    CHECK_THROWS_WITH(parse_cpus("3-1", "--cpus"), has("not a list"));
}

TEST_CASE("a thread that starts late counts as using several cores") {
    const Sandbox box;
    box.write(
        "late.py",
        "import threading, time\ntime.sleep(0.3)\nthreading.Thread(target=time.sleep, args=[0.2]).start()\n");
    CHECK(launch(box.command("/usr/bin/python3 late.py"), {.watch_cores = true}).several_cores);
    CHECK_FALSE(launch(box.command("sleep 0.05"), {.watch_cores = true}).several_cores);
}
