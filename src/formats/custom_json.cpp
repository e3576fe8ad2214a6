// The list of name, unit and value that github-action-benchmark takes.
#include "formats/readers.hpp"

namespace regress::formats {

void read_custom_json(const JsonValue& json, SuiteResults& suite) {
    for (const JsonValue& record : records_with(json, "", "name")) {
        if (suite.benchmarks().empty() && !record.has("value") && !record.has("unit")) return;
        const auto value = record.find("value");
        Reported& benchmark = suite.again({record.at("name").text()});
        if (value) benchmark.add("value", value->measurement(), record.text_at("unit"));
        if (!value) benchmark.error = "it has no value";
    }
}

}  // namespace regress::formats
