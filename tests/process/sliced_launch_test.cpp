#include "process/sliced_slots.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"

namespace regress::process {
namespace {

const Slicing alternating{[] { return false; }, 60};

std::array<Outcome, 2> slice(const Sandbox& box, const std::string& a, const std::string& b,
                             const LaunchOptions& options = {}, const Slicing& slicing = alternating) {
    const Command first = box.command(a);
    const Command second = box.command(b);
    return launch_sliced({&first, &second}, {&options, &options}, slicing);
}

}  // namespace

TEST_CASE("sliced commands take turns, with the processes that they start in other sessions") {
    const Sandbox box;
    // Each goes on until it has seen the other's work, so neither could finish if they ran in a row.
    box.write("side", "touch $1; until [ -e $2 ]; do :; done; echo $1 ended\n");
    const auto [a, b] = slice(box, "setsid -w sh side a b", "sh side b a; exit 3");
    CHECK(a.problem.empty());
    CHECK(a.last_lines == "a ended");
    CHECK(b.problem == "exited with status 3");
}

TEST_CASE("a sliced command finds the other one stopped") {
    const Sandbox box;
    box.write("first", "echo $$ > pid; until [ -e seen ]; do :; done\n");
    box.write("second",
              "until [ -s pid ]; do :; done\n"
              "until grep -q 'State:.T' /proc/$(cat pid)/status; do :; done; touch seen\n");
    const auto [a, b] = slice(box, "setsid -w sh first", "sh second", {.timeout = 60});
    CHECK(a.problem.empty());
    CHECK(b.problem.empty());
}

TEST_CASE("a sliced command keeps its turn while it sleeps, so that the sleep counts") {
    const Sandbox box;
    const auto [a, b] = slice(box, "sleep 0.2", "sleep 0.2");
    // Lower bounds hold on any machine.
    CHECK(a.wall > 0.15);
    CHECK(b.wall > 0.15);
}

TEST_CASE("the time in which no thread can run is counted, alone and in slices") {
    const Sandbox box;
    WatchedSlot slot;
    CHECK(slot.launch(box.command("sleep 0.2"), {}).problem.empty());
    CHECK(slot.waits > 0);
    std::array<double, 2> waits{};
    slice(box, "true", "sleep 0.2", {}, {alternating.coin, 60, true, &waits});
    CHECK(waits[1] > 0);
}

TEST_CASE("a sliced command that waits for the other gives way in the end") {
    const Sandbox box;
    box.shell("mkfifo pipe");
    const auto [a, b] =
        slice(box, "cat pipe", "echo through > pipe", {.timeout = 60}, {alternating.coin, 0.05});
    CHECK(a.last_lines == "through");
    CHECK(b.problem.empty());
}

TEST_CASE("in slices, one command may time out or be missing while the other ends") {
    const Sandbox box;
    const auto [endless, quick] = slice(box, "while :; do :; done", "echo done", {.timeout = 1});
    CHECK(endless.timed_out());
    CHECK(quick.last_lines == "done");

    Command missing = box.command("true");
    missing.words = {"./nowhere"};
    const Command present = box.command("true");
    const LaunchOptions options;
    const auto [a, b] = launch_sliced({&missing, &present}, {&options, &options}, alternating);
    CHECK(a.ending == Ending::not_found);
    CHECK(b.problem.empty());
}

TEST_CASE("work in slices goes on alone once the other's has failed") {
    const Sandbox box;
    for (const std::size_t failing : {0, 1}) {
        std::string printed;
        const auto work = [&](std::size_t side, Slot& slot) {
            printed += slot.launch(box.command("echo 1"), {}).last_lines;
            if (side == failing) throw Failure("no more");
            printed += slot.launch(box.command("echo 2"), {}).last_lines;
        };
        CHECK_THROWS_WITH(run_in_slices(alternating, work), "no more");
        std::ranges::sort(printed);
        CHECK(printed == "112");
    }
}

}  // namespace regress::process
