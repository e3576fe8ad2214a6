#include "formats/json_records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "formats/readers.hpp"
#include "results/units.hpp"
#include "stats/summary.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

// NaN for an item that is none, such as the null of a run that failed.
std::vector<double> numbers_in(const std::vector<JsonValue>& items) {
    return transformed(items, [](const JsonValue& item) {
        if (item.is_number()) return item.measurement();
        return item.is_text() ? parse_number(item.text()).value_or(NAN) : NAN;
    });
}

// A shape such as [64, 128] stays text, since only the title could say that it holds samples.
std::string cell_for_list(const std::string& title, const std::vector<JsonValue>& items) {
    const std::vector<double> numbers = numbers_in(items);
    const bool holds_results = is_value(role_by_title(title).value_or(ColumnRole::parameter));
    const bool has_a_number = std::ranges::any_of(numbers, [](double number) { return !std::isnan(number); });
    if (items.empty() ||
        !((holds_results && has_a_number) || std::ranges::all_of(items, &JsonValue::is_number)))
        return "";
    const auto is_whole = [](double number) { return number == std::floor(number); };
    if (!holds_results && std::ranges::all_of(numbers, is_whole))
        return "[" +
               join(transformed(numbers, [](double number) { return fmt::format("{}", number); }), " ") + "]";
    const bool are_finite = std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); });
    return are_finite ? fmt::format("{}", stats::median(numbers)) : "NaN";
}

void add_members(const JsonValue& object, const std::string& prefix, const SourceText& source, Record& record,
                 CellSamples* samples) {
    for (const JsonValue& member : object.members()) {
        const std::string title = prefix + std::string(member.key());
        if (member.is_object()) {
            add_members(member, title + ".", source, record, samples);
            continue;
        }
        std::string text =
            member.is_list() ? cell_for_list(title, member.items()) : object.text_at(member.key());
        if (text.empty() && !member.is_text() && !member.is_list()) text = "null";
        record.emplace_back(title,
                            CsvCell{std::string(trim(text)), source.text().substr(member.offset(), 0)});
        if (samples != nullptr && member.is_list() && parse_number(text))
            (*samples)[record.back().second.written.data()] = numbers_in(member.items());
    }
}

bool is_list_of_objects(const JsonValue& json) {
    if (!json.is_list()) return false;
    const std::vector<JsonValue> items = json.items();
    return !items.empty() && std::ranges::all_of(items, &JsonValue::is_object);
}

// Each list of objects is a table, whether it stands alone or in an object. Without one, the objects
// themselves are the rows, as in JSON lines, unless they only lie about in a log.
std::map<std::string, std::vector<Record>> lists_of_records(const SourceText& source, CellSamples& samples) {
    std::map<std::string, std::vector<Record>> lists;
    std::vector<Record> loose;
    const auto add_list = [&](const JsonValue& list) {
        for (const JsonValue& item : list.items())
            lists[std::string(list.key())].push_back(record_of(item, source, &samples));
    };
    for (const JsonValue& json : JsonValue::find_all(source.text(), source.file(), advice_on_results)) {
        if (is_list_of_objects(json)) add_list(json);
        if (!json.is_object()) continue;
        for (const JsonValue& member : json.members()) {
            if (is_list_of_objects(member)) add_list(member);
        }
        if (trim(source.text()).starts_with('{') && trim(source.text()).ends_with('}'))
            loose.push_back(record_of(json, source, &samples));
    }
    if (!loose.empty()) append(lists[""], loose);
    return lists;
}

// Any JSON has keys such as "cpu" or "size".
bool has_a_plain_measurement(const Table& table, const TableModel& model) {
    static const Regex speed(R"((?i)time|timing|latenc|duration|elapsed|throughput|per_?sec|/s|[qrtf]ps)");
    return role_by_title(text_in(table.titles, model.name)) == ColumnRole::name ||
           std::ranges::any_of(model.values, [&](const ValueColumn& column) {
               return column.judged == Judged::always &&
                      (!column.unit.empty() || speed.is_in(table.titles[column.place].text));
           });
}

}  // namespace

Record record_of(const JsonValue& object, const SourceText& source, CellSamples* samples) {
    Record record;
    add_members(object, "", source, record, samples);
    return record;
}

void require_whole_lines(const SourceText& source) {
    static const Regex first_line(R"(\s*\{[^\n]*\}[ \t]*\n)");
    static const Regex opening(R"(^\{ *")");
    if (first_line.match_start(source.text()).empty()) return;
    std::set<std::size_t> starts;
    for (const JsonValue& json : JsonValue::find_all(source.text(), source.file(), advice_on_results))
        starts.insert(json.offset());
    for (const Regex::Groups& found : opening.find_all(source.text())) {
        if (!starts.contains(start_of(found[0], source.text()))) source.reject_line(found[0]);
    }
}

bool fit_a_table(const std::vector<Record>& records) {
    constexpr std::size_t most_titles = 1000;
    std::set<std::string_view> titles;
    for (const Record& record : records) {
        for (const auto& [title, cell] : record) titles.insert(title);
    }
    return !titles.empty() && titles.size() <= most_titles;
}

Table table_of(const SourceText& source, const std::vector<Record>& records) {
    CsvRow titles;
    std::map<std::string, std::size_t> places;
    for (const Record& record : records) {
        for (const auto& [title, cell] : record) {
            if (places.try_emplace(title, titles.size()).second) titles.push_back({title, cell.written});
        }
    }
    std::vector<CsvRow> rows;
    for (const Record& record : records) {
        if (record.empty()) continue;
        CsvRow& row = rows.emplace_back(titles.size(), CsvCell{"", record.front().second.written});
        for (const auto& [title, cell] : record) row[places.at(title)] = cell;
    }
    return table_of(source, std::move(titles), std::move(rows));
}

void read_json_records(const SourceText& source, SuiteResults& suite) {
    CellSamples samples;
    for (const auto& [key, records] : lists_of_records(source, samples)) {
        if (!fit_a_table(records)) continue;
        Table table = table_of(source, records);
        table.scope = key;
        table.samples = &samples;
        TableModel model = inferred_model(table.titles, table.first_rows);
        if (!looks_like_results(table, model) || !has_a_plain_measurement(table, model)) continue;
        require_whole_lines(source);
        SuiteResults own;
        own.harness = suite.harness;
        read_table(table, std::move(model), own);
        if (!own.benchmarks().empty()) suite.merge(std::move(own));
    }
}

}  // namespace regress::formats
