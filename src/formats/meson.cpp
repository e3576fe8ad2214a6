// The log of `meson test --benchmark`, which has a line of JSON for each program.
#include "formats/readers.hpp"

namespace regress::formats {
namespace {

void add_meson_program(const JsonValue& json, SuiteResults& suite) {
    const std::string name = json.at("name").text();
    const std::string result = json.at("result").text();
    if (result != "OK") {
        suite.another({name}).error = result == "SKIP" ? "" : "it ended with " + result;
        return;
    }
    // A harness runs for as long as it likes, so its own results count and the duration says nothing.
    SuiteResults own = read_harness_output(json.text_at("stdout"), "the output of " + name);
    if (own.benchmarks().empty()) suite.another({name}).add("wall", json.at("duration").measurement(), "s");
    for (Reported& inner : own.benchmarks()) {
        inner.identity.name.insert(0, name + "/");
        Reported& benchmark = suite.another(inner.identity);
        benchmark.selector = name;
        benchmark.columns = std::move(inner.columns);
        benchmark.error = inner.error;
    }
    suite.notes.add(own.notes);
}

}  // namespace

void read_meson(const JsonValue& json, SuiteResults& suite) {
    for (const JsonValue& record : json.is_list() ? json.items() : std::vector{json}) {
        if (record.has("returncode") && record.has("result") &&
            (record.has("duration") || record.has("starttime") || record.has("stdout")))
            add_meson_program(record, suite);
    }
}

}  // namespace regress::formats
