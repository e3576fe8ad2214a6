#include "formats/read_profile.hpp"

#include <fmt/core.h>
#include <cmath>

#include "results/row.hpp"
#include "stats/random.hpp"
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

std::string event(const std::string& category, const std::string& name, int thread, int start, int end,
                  int correlation = 0) {
    return fmt::format(
        R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": 1, "tid": {}, "ts": {}, "dur": {}, "args": {{"correlation": {}}}}})",
        category, name, thread, start, end - start, correlation);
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

TEST_CASE("each moment of a PyTorch trace goes to the device, or while that is idle to the host") {
    const std::string trace =
        "[" +
        join({event("user_annotation", "ProfilerStep#1", 1, 0, 200),
              event("cpu_op", "aten::linear", 1, 10, 40), event("cpu_op", "aten::addmm", 1, 12, 38),
              event("cuda_runtime", "cudaLaunchKernel", 1, 20, 30, 7),
              event("kernel", "void gemm<4>(float*)", 9, 35, 135, 7),
              event("cpu_op", "aten::item", 1, 50, 150),
              event("cuda_runtime", "cudaStreamSynchronize", 1, 50, 150),
              event("kernel", "ncclKernel_AllReduce", 8, 100, 140, 8),
              event("cpu_op", "autograd::engine::evaluate_function: MmBackward0", 2, 160, 190),
              event("cpu_op", "MmBackward0", 2, 160, 190), event("cpu_op", "aten::mm", 2, 170, 190)},
             ",") +
        "]";
    CHECK(stacks_in(trace) == Values{{"ProfilerStep", 30},
                                     {"ProfilerStep;aten::linear", 2},
                                     {"ProfilerStep;aten::linear;aten::addmm", 13},
                                     {"ProfilerStep;aten::linear;cudaLaunchKernel", 10},
                                     {"ProfilerStep;aten::linear;gemm<4>", 100},
                                     {"ncclKernel_AllReduce", 5},
                                     {"ProfilerStep;aten::item;cudaStreamSynchronize", 10},
                                     {"MmBackward0", 10},
                                     {"MmBackward0;aten::mm", 20}});
    const Profile profile = formats::read_profile(trace, "p");
    CHECK(profile.counts.at("aten::item").waits == 1);
    CHECK(profile.counts.at("aten::linear").calls == 1);
}

TEST_CASE("any PyTorch trace adds up to the time from its first event to its last") {
    stats::Random random(1);
    for (int trial = 0; trial < 50; ++trial) {
        std::vector<std::string> events{event("cpu_op", "aten::first", 0, 0, 1),
                                        event("kernel", "last", 9, 999, 1000)};
        for (int count = 0; count < 30; ++count) {
            const std::array categories{"cpu_op", "user_annotation", "cuda_runtime", "kernel"};
            const auto below = [&](int end) { return static_cast<int>(random.below(end)); };
            const int start = below(800);
            events.push_back(event(categories.at(below(4)), fmt::format("a::{}", below(5)), below(3), start,
                                   start + below(199), below(5)));
        }
        CHECK(formats::read_profile("[" + join(events, ",") + "]", "p").total() == Approx(1e-3));
    }
}

TEST_CASE("V8's profile gives each sample its time, and the collector's to the code before it") {
    const std::string nodes = R"json({"startTime": 5, "nodes": [
        {"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2, 4]},
        {"id": 2, "callFrame": {"functionName": "", "url": "file:///a%20b.js", "lineNumber": 0, "columnNumber": 0}, "children": [3]},
        {"id": 3, "callFrame": {"functionName": "parse", "url": "file:///a%20b.js", "lineNumber": 6}},
        {"id": 4, "callFrame": {"functionName": "(garbage collector)"}}], )json";
    const std::string whole = nodes + R"("samples": [2, 3, 4, 4], "timeDeltas": [10, 20, 30, 40]})";
    CHECK(stacks_in(whole) ==
          Values{{"<module>", 10}, {"<module>;parse", 20}, {"<module>;parse;(garbage collector)", 70}});
    CHECK(contains(formats::read_profile(whole, "p").frames, Frame{"parse", "/a b.js", 7}));
    CHECK_THROWS_WITH(stacks_in(nodes + R"("samples": [9], "timeDeltas": [1]})"),
                      has("p:5") && has("id of a node"));
    CHECK_THROWS_WITH(stacks_in(std::string("FLR\0\0\2\0\1", 8)), has("cut short"));
}

TEST_CASE("an operator keeps its time when another runs beside it") {
    CHECK(stacks_in("[" + event("cpu_op", "aten::mm", 1, 0, 50) + "," +
                    event("cpu_op", "aten::copy_", 2, 5, 45) + "]") ==
          Values{{"aten::mm", 50}, {"aten::copy_", 40}});
}
