// The JSON that services for tracking benchmarks take from any harness.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "formats/csv_table.hpp"
#include "formats/json_records.hpp"
#include "formats/readers.hpp"
#include "results/units.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"

namespace regress::formats {
namespace {

// Such as "± 3", "+/- 2%" or "stddev: 0.1". It does not say of what, so it is taken as a standard error.
double share_in_range(const std::string& range, double value) {
    static const Regex amount(R"(\A(?:±|\+/-|stddev:)? *([\d.,]+(?:[eE][+-]?\d+)?) *(%?)\z)");
    const Regex::Groups found = amount.find(range);
    return found.empty() ? 0 : parse_written_number(found[1]).value_or(0) / (found[2].empty() ? value : 100);
}

// With its range as a share of its value, and without "extra", whose remarks vary from run to run.
Record custom_record(const JsonValue& json, const SourceText& source, CellSamples& samples) {
    Record record = record_of(json, source, &samples);
    std::erase_if(record, [](const auto& member) {
        return member.first == "extra" || member.first.starts_with("extra.");
    });
    for (auto& [title, cell] : record) {
        if (title != "range") continue;
        const double value = parse_number(json.text_at("value")).value_or(0);
        cell.text = value > 0 ? fmt::format("{}", share_in_range(cell.text, value)) : "";
    }
    return record;
}

bool has_further_keys(const JsonValue& record) {
    constexpr std::array<std::string_view, 5> known{"name", "unit", "value", "range", "extra"};
    return record.is_object() && std::ranges::any_of(record.members(), [&](const JsonValue& member) {
               return !contains(known, member.key());
           });
}

// Bencher's built-in measures go by a slug or a name.
std::string_view unit_of_measure(std::string_view measure) {
    static const std::map<std::string, std::string_view> units{{"latency", "ns"},
                                                               {"throughput", "ops/s"},
                                                               {"file_size", "B"},
                                                               {"build_time", "s"},
                                                               {"allocated", "B"}};
    std::string plain = plain_title(std::string(measure));
    std::ranges::replace(plain, '-', '_');
    return units.contains(plain) ? units.at(plain) : "";
}

bool is_bencher_benchmark(const JsonValue& record) {
    if (record.is_list())
        return std::ranges::all_of(record.items(),
                                   [](const JsonValue& entry) { return entry.has("measures"); });
    return record.is_object() && std::ranges::all_of(record.members(), [](const JsonValue& measure) {
               return measure.has("value");
           });
}

// In version 1 a measure may hold any named numbers, such as p50 and p99. Those that describe the spread of
// the others are no results.
void add_measure(const JsonValue& measure, Reported& benchmark) {
    static const Regex spread(
        R"((?i)\A(?:lower|upper|std|sd\z|mad\z|var|iqr)|error|count|samples|iter|rounds)");
    const std::string name(measure.key());
    for (const JsonValue& number : measure.members()) {
        if (number.key() == "value") {
            benchmark.add(name, number.measurement(), unit_of_measure(name));
        } else if (!spread.is_in(number.key())) {
            benchmark.add(name + " " + std::string(number.key()), number.measurement(),
                          unit_of_measure(name));
        }
    }
    if (!measure.has("value") || !measure.has("lower_value") || !measure.has("upper_value")) return;
    const double value = measure.at("value").measurement();
    benchmark.state_interval(name, measure.at("lower_value").measurement() / value,
                             measure.at("upper_value").measurement() / value);
}

}  // namespace

// The list of name, unit and value that github-action-benchmark takes. With further keys it is a table.
void read_custom_json(const JsonValue& json, SuiteResults& suite) {
    const std::vector<JsonValue> records = records_with(json, "", "name");
    if (std::ranges::any_of(records, has_further_keys)) return;
    for (const JsonValue& record : records) {
        if (suite.benchmarks().empty() && !record.has("value") && !record.has("unit")) return;
        const auto value = record.find("value");
        Reported& benchmark = suite.again({record.at("name").text()});
        if (value) {
            benchmark.add("value", value->measurement(), record.text_at("unit"));
            benchmark.state_error("value", share_in_range(record.text_at("range"), value->measurement()));
        } else {
            benchmark.error = "it has no value";
        }
    }
}

// A nested key, such as system.memory_mb, says where its value was measured.
SuiteResults read_custom_table(const SourceText& source, const JsonValue& json) {
    SuiteResults suite;
    if (!json.is_list_of("name") || !json.is_list_of("value")) return suite;
    CellSamples samples;
    const std::vector<Record> records = transformed(
        json.items(), [&](const JsonValue& each) { return custom_record(each, source, samples); });
    if (!fit_a_table(records)) return suite;
    Table table = table_of(source, records);
    table.samples = &samples;
    TableModel model = inferred_model(table.titles, table.first_rows);
    const std::size_t range = CsvTitles(table.titles)["range"];
    std::erase(model.unknown, range);
    std::erase_if(model.values, [&](const ValueColumn& column) { return column.place == range; });
    if (model.traits)
        std::erase_if(*model.traits, [&](const TraitColumn& trait) { return trait.place == range; });
    std::ranges::stable_partition(model.values,
                                  [](const ValueColumn& column) { return column.metric == "value"; });
    for (ValueColumn& column : model.values) {
        if (column.metric == "value" && range != no_column)
            column.error = {.place = range, .is_relative = true};
        if (column.metric.find('.') == std::string::npos || column.judged != Judged::always) continue;
        column.judged = Judged::on_request;
        model.unknown.push_back(column.place);
    }
    suite.harness = "custom";
    if (model.judges_any()) read_table(table, std::move(model), suite);
    return suite;
}

// Bencher's metric format. In version 0 each benchmark is an object of measures. In version 1 it is a list of
// such objects, each beside its parameters.
void read_bencher(const JsonValue& json, SuiteResults& suite) {
    if (!json.is_object() || !std::ranges::all_of(json.members(), is_bencher_benchmark)) return;
    suite.all_columns_count = true;
    for (const JsonValue& record : json.members()) {
        const std::string name(record.key());
        if (record.is_object()) {
            for (const JsonValue& measure : record.members()) add_measure(measure, suite.again({name}));
            continue;
        }
        for (const JsonValue& entry : record.items()) {
            for (const JsonValue& measure : entry.members_at("measures"))
                add_measure(measure, suite.again({.name = name, .params = entry.texts_at("parameters")}));
        }
    }
}

}  // namespace regress::formats
