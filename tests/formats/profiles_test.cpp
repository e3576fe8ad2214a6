#include "formats/read_profile.hpp"

#include <cmath>

#include "results/row.hpp"
#include "tests/support/catch.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

using namespace regress;

namespace {

// Seconds become microseconds.
Values stacks_in(const std::string& text) {
    const Profile profile = formats::read_profile(text, "p");
    Values stacks;
    for (const Stack& stack : profile.stacks) {
        const auto name_of = [&](std::size_t frame) { return profile.frames[frame].name; };
        stacks[join(transformed(stack.frames, name_of), ";")] +=
            profile.unit == "s" ? std::round(1e6 * stack.amount) : stack.amount;
    }
    return stacks;
}

}  // namespace

TEST_CASE("folded stacks read the same however they were saved") {
    const Values expected{{"main;parse all", 12}, {"main", 3}};
    for (const char* text : {"main;parse all 12\nmain 3\n", "\xEF\xBB\xBFmain;parse all 12\r\n\r\nmain 3",
                             "# title\nmain;parse all\t7\nmain  3.0 \nmain;parse all_[j] 5\n",
                             "main (a.py:3);parse all (lib/b.py:9) 12\nmain (a.py:4) 3\n"})
        CHECK(stacks_in(text) == expected);
}

TEST_CASE("a Chrome trace gives each event its own time") {
    const std::string events = R"json([
        {"ph": "X", "name": "aten::add", "ts": 110, "dur": 30, "pid": 1, "tid": 1},
        {"ph": "X", "name": "ProfilerStep#7", "ts": 100, "dur": 100, "pid": 1, "tid": 1},
        {"ph": "X", "name": "aten::mul", "ts": 139.9, "dur": 20, "pid": 1, "tid": 1},
        {"ph": "X", "name": "whole", "cat": "Trace", "ts": 0, "dur": 900, "pid": "Spans", "tid": "all"},
        {"ph": "B", "name": "kernel", "ts": 120, "pid": 0, "tid": "stream 7"},
        {"ph": "M", "name": "thread_name", "pid": 0},
        {"ph": "E", "ts": 180, "pid": 0, "tid": "stream 7"}])json";
    const Values expected{
        {"ProfilerStep", 50}, {"ProfilerStep;aten::add", 30}, {"ProfilerStep;aten::mul", 20}, {"kernel", 60}};
    CHECK(stacks_in(events) == expected);
    CHECK(stacks_in(R"({"traceEvents": )" + events + "}") == expected);
}

TEST_CASE("what is no profile is refused with its place") {
    CHECK_THROWS_WITH(stacks_in("main 1\nmain;parse\n"), has("p:2") && has("main;parse"));
    CHECK_THROWS_WITH(stacks_in("main 1 2\nmain;parse 3 4\n"), has("two counts"));
    CHECK_THROWS_WITH(stacks_in(""), has("no samples"));
    CHECK_THROWS_WITH(stacks_in(R"({"benchmarks": []})"), has("traceEvents"));
    CHECK_THROWS_WITH(stacks_in("[\n{\"ph\": \"X\", \"ts\": \"soon\"}]"), has("p:2") && has("soon"));
}
