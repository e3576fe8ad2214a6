// The log of `meson test --benchmark`, which has a line of JSON for each program.
#include "formats/readers.hpp"

namespace regress::formats {

void read_meson(const JsonValue& json, SuiteResults& suite) {
    if (!json.has("returncode") || !json.has("duration") || !json.has("result") || !json.has("name")) return;
    const std::string name = json.at("name").text();
    const std::string result = json.at("result").text();
    if (result != "OK") {
        suite.another({name}).error = result == "SKIP" ? "" : "it ended with " + result;
        return;
    }
    // A harness runs for as long as it likes, so its own results count and the duration says nothing.
    SuiteResults own = read_harness_output(json.text_at("stdout"), "the output of " + name);
    for (Reported& benchmark : own.benchmarks()) {
        benchmark.identity.name.insert(0, name + "/");
        benchmark.selector = name;
    }
    suite.merge(std::move(own));
    suite.harness = "meson";
    if (suite.benchmarks().empty()) suite.another({name}).add("wall", json.at("duration").measurement(), "s");
}

}  // namespace regress::formats
