// Our own reports and baselines, as one side of a comparison. Of a comparison, that is its side B.
#include "formats/own_json.hpp"
#include "formats/readers.hpp"

namespace regress {

void read_own_results(const JsonValue& json, Suite& suite) {
    if (!json.has("schema")) return;
    const std::vector<JsonValue> records = records_with(json, "results", "metric");
    if (!records.empty() && json.at("schema").count() > json_schema)
        json.at("schema").reject("a schema that this regress knows, so upgrade it");
    suite.all_columns_count = true;
    for (const JsonValue& record : records) {
        if (record.text_at("verdict") == "removed") continue;
        Identity identity{record.at("name").text()};
        if (record.has("device")) identity.device = record.at("device").text();
        if (const auto params = record.find("params")) {
            for (const JsonValue& each : params->members())
                identity.params.emplace(each.key(), params->text_at(each.key()));
        }
        Reported& benchmark = suite.again(identity);
        if (record.text_at("verdict") == "failed") {
            benchmark.error = record.has("error") ? record.text_at("error") : "it failed";
            continue;
        }
        const auto side = record.find(record.has("b") ? "b" : "a");
        const std::string metric = record.at("metric").text();
        for (const JsonValue& sample : side ? side->at("samples").items() : std::vector<JsonValue>())
            benchmark.add(metric, sample.measurement(), record.text_at("unit"));
        for (Column& column : benchmark.columns) {
            if (column.metric.name == metric)
                column.metric.better = better_named(record.text_at("better")).value_or(column.metric.better);
        }
    }
    for (const char* part : {"machine", "device_models"}) {
        if (records.empty() || !json.has(part)) continue;
        for (const JsonValue& each : json.at(part).members())
            suite.machine.emplace(each.key(), json.at(part).text_at(each.key()));
    }
}

}  // namespace regress
