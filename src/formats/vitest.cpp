// What `vitest bench --outputJson` writes. Its times are in milliseconds.
#include "formats/readers.hpp"

namespace regress::formats {
namespace {

void add_vitest_benchmark(const JsonValue& record, Reported& benchmark) {
    if (!record.has("mean")) {
        benchmark.error = "it has no time, so it failed";
        return;
    }
    // Not the median: each sample is one call, and a quick call takes a few ticks of the clock.
    const double mean = record.at("mean").measurement();
    benchmark.add("wall", mean, "ms");
    if (record.has("sem")) benchmark.state_error("wall", record.at("sem").measurement() / mean);
    for (const char* statistic : {"median", "min", "max", "p75", "p99"}) {
        if (const auto time = record.find(statistic)) benchmark.add(statistic, time->measurement(), "ms");
    }
    if (const auto rate = record.find("hz")) benchmark.add("hz", rate->measurement(), "ops/s");
}

}  // namespace

void read_vitest(const JsonValue& json, SuiteResults& suite) {
    for (const JsonValue& file : records_with(json, "files", "groups")) {
        for (const JsonValue& group : file.items_at("groups")) {
            for (const JsonValue& record : group.items_at("benchmarks"))
                add_vitest_benchmark(record,
                                     suite.another({record.at("name").text(), group.text_at("fullName")}));
        }
    }
}

}  // namespace regress::formats
