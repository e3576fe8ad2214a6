#include "process/counted_launch.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;
using namespace regress::process;

namespace {

const std::string loop = "awk 'BEGIN { for (i = 0; i < {n}; i++) sum += i }'";

}  // namespace

TEST_CASE("a counter counts the programs that we start and theirs, but not us") {
    if (is_skipped(EventCounter(EventCounter::Event::page_faults).is_open() ? ""
                                                                            : "perf_event_open is denied"))
        return;
    const Sandbox box;
    const auto faults_of = [&](const std::string& line) {
        const EventCounter counter(EventCounter::Event::page_faults);
        REQUIRE_FALSE(counter.total());
        REQUIRE(launch(box.command(line), {}).problem.empty());
        return counter.total().value_or(0);
    };
    const double one = faults_of("/bin/true");
    CHECK(one > 5);
    CHECK(faults_of("for i in 1 2 3 4 5 6 7 8 9 10; do /bin/true; done") > 8 * one);
}

TEST_CASE("instructions grow with the work, also behind a shell and beside other metrics") {
    if (is_skipped(obstacle_to(Counting::instructions))) return;
    const Sandbox box;
    const Ran ran = box.run(
        "regress run --format json --runs 1 --warmup 0 --metric instructions --metric rss "
        "--param n=0,100000,200000 --run \"" +
        loop + "; true\"");
    REQUIRE(ran.status == 0);
    const auto value = [&](int row) { return ran.number("/results/" + std::to_string(row) + "/a/median"); };
    CHECK(ran.text("/results/0/metric") == "instructions");
    CHECK(value(2) - value(0) > 1e6);
    CHECK(value(4) - value(2) == Approx(value(2) - value(0)).epsilon(0.02));
    if (!is_sanitized) CHECK(value(1) < 30e6);  // valgrind alone takes more
}

TEST_CASE("a variant's instructions are those of one call") {
    if (is_skipped(is_sanitized ? "valgrind cannot run a sanitized worker"
                                : obstacle_to(Counting::instructions)))
        return;
    const Sandbox box;
    const auto instructions = [&](const std::string& variant) {
        return box
            .run(
                "regress run --format json --runs 1 --warmup 0 --device cpu --metric instructions --filter "
                "'rank4-inputs2' --variant " +
                variant)
            .number("/results/0/a/median");
    };
    const double plain = instructions("capture/sizes-only");
    CHECK(plain > 10);
    CHECK(plain < 1e5);
    CHECK(instructions("capture/elementwise") > plain);
}

TEST_CASE("cycles are counted, or refused with the next step") {
    const Sandbox box;
    const Ran ran = box.run("regress run --format json --runs 1 --metric cycles --run /bin/true");
    if (has_hardware_counters()) {
        CHECK(ran.number("/results/0/a/median") > 1000);
    } else {
        CHECK(ran.status == 2);
        CHECK_THAT(ran.err, has("--metric: 'cycles'") && has("use --metric instructions"));
    }
}

TEST_CASE("the counts of a hybrid CPU's two kinds of core add up") {
    using regress::process::CounterReading;
    using regress::process::total_of;
    CHECK(total_of(std::vector<CounterReading>{{300, 100, 25}, {500, 100, 75}}) == 800);
    CHECK(total_of(std::vector<CounterReading>{{0, 100, 0}, {500, 100, 50}}) == 1000);
    CHECK(!total_of(std::vector<CounterReading>{{0, 100, 0}}));
}
