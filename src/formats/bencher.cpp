// Bencher's metric format: an object of benchmarks, each an object of measures.
#include <algorithm>

#include "formats/readers.hpp"

namespace regress::formats {
namespace {

// The units of Bencher's built-in measures.
std::string_view unit_of_measure(std::string_view measure) {
    static const std::map<std::string_view, std::string_view> units{
        {"latency", "ns"}, {"throughput", "ops/s"}, {"file-size", "B"}, {"build-time", "s"}};
    return units.contains(measure) ? units.at(measure) : "";
}

bool has_measures(const JsonValue& benchmark) {
    const std::vector<JsonValue> measures =
        benchmark.is_object() ? benchmark.members() : std::vector<JsonValue>();
    return !measures.empty() &&
           std::ranges::all_of(measures, [](const JsonValue& measure) { return measure.has("value"); });
}

}  // namespace

void read_bencher(const JsonValue& json, SuiteResults& suite) {
    if (!json.is_object() || !std::ranges::all_of(json.members(), has_measures)) return;
    suite.all_columns_count = true;
    for (const JsonValue& record : json.members()) {
        Reported& benchmark = suite.again({std::string(record.key())});
        for (const JsonValue& measure : record.members()) {
            const double value = measure.at("value").measurement();
            benchmark.add(measure.key(), value, unit_of_measure(measure.key()));
            if (measure.has("lower_value") && measure.has("upper_value"))
                benchmark.state_interval(measure.key(), measure.at("lower_value").measurement() / value,
                                         measure.at("upper_value").measurement() / value);
        }
    }
}

}  // namespace regress::formats
