// What our scripts inside asv, tinybench and benchmark.js write.
#include "formats/readers.hpp"

namespace regress::formats {

void read_driver_json(const JsonValue& json, SuiteResults& suite) {
    if (!json.has("driver_version") || json.text_at("harness") != suite.harness) return;
    if (json.at("driver_version").count() != 1) json.at("driver_version").reject("version 1");
    for (const JsonValue& record : json.at("benchmarks").items()) {
        Reported& benchmark = suite.another({record.at("name").text(), record.text_at("scope")});
        benchmark.error = record.text_at("error");
        for (const JsonValue& sample : record.items_at("samples"))
            benchmark.add(record.at("metric").text(), sample.measurement(), record.text_at("unit"));
    }
}

}  // namespace regress::formats
