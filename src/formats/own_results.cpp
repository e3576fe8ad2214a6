// Our own reports and baselines, as one side of a comparison. Of a comparison, that is its side B.
#include "formats/own_json.hpp"
#include "formats/readers.hpp"

namespace regress::formats {
namespace {

void add_own_row(const JsonValue& record, SuiteResults& suite) {
    Identity identity{.name = record.at("name").text(), .params = record.texts_at("params")};
    if (record.has("device")) identity.device = record.at("device").text();
    Reported& benchmark = suite.again(identity);
    if (record.text_at("verdict") == "failed") {
        benchmark.error = record.has("error") ? record.text_at("error") : "it failed";
        return;
    }
    const auto side = record.find(record.has("b") ? "b" : "a");
    if (!side) return;
    const std::string metric = record.at("metric").text();
    for (const JsonValue& sample : side->at("samples").items())
        benchmark.add(metric, sample.measurement(), record.text_at("unit"));
    for (Column& column : benchmark.columns) {
        if (column.metric.name == metric)
            column.metric.better = better_named(record.text_at("better")).value_or(column.metric.better);
    }
}

}  // namespace

void read_own_results(const JsonValue& json, SuiteResults& suite) {
    const std::vector<JsonValue> records = records_with(json, "results", "metric");
    if (records.empty() || !json.has("schema")) return;
    if (json.at("schema").count() > json_schema)
        json.at("schema").reject("a schema that this regress knows, so upgrade it");
    suite.all_columns_count = true;
    for (const JsonValue& record : records) {
        if (record.text_at("verdict") != "removed") add_own_row(record, suite);
    }
    suite.machine = json.texts_at("machine");
    suite.machine.erase("facts");
    if (json.has("machine")) suite.machine.merge(json.at("machine").texts_at("facts"));
    suite.machine.merge(json.texts_at("device_models"));
}

}  // namespace regress::formats
