// Vitest's benchmarks: `--outputJson` up to version 4, and the JSON reporter since. Times are in
// milliseconds.
#include "formats/readers.hpp"

namespace regress::formats {
namespace {

// Not the median: each sample is one call, and a quick call takes a few ticks of the clock.
void add_vitest_times(const JsonValue& statistics, Reported& benchmark) {
    const double mean = statistics.at("mean").measurement();
    benchmark.add("wall", mean, "ms");
    if (statistics.has("sem")) benchmark.state_error("wall", statistics.at("sem").measurement() / mean);
    if (statistics.has("p50")) benchmark.add("median", statistics.at("p50").measurement(), "ms");
    for (const char* name : {"median", "min", "max", "p75", "p99"}) {
        if (const auto time = statistics.find(name)) benchmark.add(name, time->measurement(), "ms");
    }
    benchmark.add("hz", 1000 / mean, "ops/s");
}

void add_vitest_group(const JsonValue& group, SuiteResults& suite) {
    for (const JsonValue& record : group.items_at("benchmarks")) {
        Reported& benchmark = suite.another({record.at("name").text(), group.text_at("fullName")});
        if (record.has("mean")) {
            add_vitest_times(record, benchmark);
        } else {
            benchmark.error = "it has no time, so it failed";
        }
    }
}

void add_vitest_test(const JsonValue& test, SuiteResults& suite) {
    for (const JsonValue& run : test.items_at("benchmarks")) {
        for (const JsonValue& task : run.items_at("tasks")) {
            // Such a task was not run. It is an earlier result, shown for comparison.
            if (task.text_at("fromStore") == "true") continue;
            Reported& benchmark = suite.another({task.at("name").text(), test.text_at("fullName")});
            benchmark.selector = test.text_at("title");
            add_vitest_times(task.at("latency"), benchmark);
        }
    }
}

}  // namespace

void read_vitest(const JsonValue& json, SuiteResults& suite) {
    for (const JsonValue& file : records_with(json, "files", "groups")) {
        for (const JsonValue& group : file.items_at("groups")) add_vitest_group(group, suite);
    }
    for (const JsonValue& file : records_with(json, "testResults", "assertionResults")) {
        const std::vector<JsonValue> tests = file.items_at("assertionResults");
        // A failed test does not name its benchmarks, and a file that did not load has no tests.
        if (tests.empty() && file.text_at("status") == "failed")
            suite.another({file.text_at("name")}).error = "it failed";
        for (const JsonValue& test : tests) {
            add_vitest_test(test, suite);
            if (test.text_at("status") == "failed")
                suite.another({test.text_at("fullName")}).error = "it failed";
        }
    }
}

}  // namespace regress::formats
