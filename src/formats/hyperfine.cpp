#include <fmt/core.h>

#include "formats/readers.hpp"

namespace regress::formats {
namespace {

void add_hyperfine_times(const JsonValue& record, Reported& benchmark) {
    for (const JsonValue& time : record.items_at("times")) benchmark.add("wall", time.measurement(), "s");
    if (benchmark.columns.empty())
        benchmark.add("wall", record.at(record.has("median") ? "median" : "mean").measurement(), "s");
    if (!record.has("user") || !record.has("system")) return;
    benchmark.add("cpu", record.at("user").measurement() + record.at("system").measurement(), "s");
    for (const char* part : {"user", "system"}) benchmark.add(part, record.at(part).measurement(), "s");
}

}  // namespace

void read_hyperfine(const JsonValue& json, SuiteResults& suite) {
    for (const JsonValue& record : records_with(json, "results", "command")) {
        Reported& benchmark =
            suite.another({.name = record.at("command").text(), .params = record.texts_at("parameters")});
        add_hyperfine_times(record, benchmark);
        for (const JsonValue& bytes : record.items_at("memory_usage_byte"))
            benchmark.add("rss", bytes.measurement(), "B");
        // With --ignore-failure, a command that fails at once looks fast. Null means a signal.
        for (const JsonValue& code : record.items_at("exit_codes")) {
            if (code.measurement() == 0) continue;
            benchmark.error = code.is_number() ? fmt::format("it exited with status {}", code.measurement())
                                               : "it was killed by a signal";
        }
    }
}

}  // namespace regress::formats
