#include <algorithm>
#include <array>

#include "formats/csv_table.hpp"
#include "formats/google_rows.hpp"
#include "formats/readers.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"

namespace regress::formats {
namespace {

GoogleRow google_csv_row(const CsvRow& record, const CsvTitles& titles, const CsvNumbers& numbers) {
    const auto text = [&](std::string_view title) { return text_in(record, titles[title]); };
    GoogleRow row{.name = text("name"), .label = text("label")};
    if (text("error_occurred") == "true" || text("error_occurred") == "TRUE")
        row.error = text("error_message").empty() ? "no reason given" : text("error_message");
    if (!row.error.empty() || text("real_time").empty()) return row;
    for (const auto& [metric, title] : {std::pair("wall", "real_time"), {"cpu", "cpu_time"}})
        row.cells.push_back({metric, numbers.value_of(record[titles[title]]), text("time_unit")});
    constexpr std::array<std::string_view, 5> no_counters{"name", "iterations", "real_time", "cpu_time",
                                                          "label"};
    for (std::size_t at = 0; at < titles.plain().size(); ++at) {
        const auto value =
            !contains(no_counters, titles.plain()[at]) ? numbers.find_value(record[at]) : std::nullopt;
        if (value) row.add_counter(titles.written()[at].text, *value);
    }
    return row;
}

}  // namespace

void read_google_csv(const SourceText& source, SuiteResults& suite) {
    static const Regex header(
        R"((?i)^[^\n{]*?(?:([,;\t])[ "]*real[_ ]time[ "]*(?:[,;\t]|$)|\breal[_ ]time[ "]*([,;\t])))");
    const Regex::Groups found = header.find(source.text());
    if (found.empty()) return;
    const char separator = found[found[1].empty() ? 2 : 1].front();
    const std::vector<CsvRow> table = read_rows(source, start_of(found[0], source.text()), separator);
    const CsvTitles titles(table.front());
    const std::size_t time = titles["real_time"];
    if (!titles.has({"name", "cpu_time"})) return;
    std::vector<const CsvRow*> records;
    for (const CsvRow& row : table) {
        // A row that was skipped or that failed ends with its message, before the counters.
        const bool has_message = !text_in(row, titles["error_message"]).empty() && text_in(row, time).empty();
        const bool is_short = row.size() < titles.plain().size() && !has_message;
        if (is_short && row.front().written.starts_with('"')) source.reject_line(row.front().written);
        // Other short rows are lines of a log.
        if (!is_short && text_in(row, time) != text_in(table.front(), time)) records.push_back(&row);
    }
    const CsvNumbers numbers(source, separator, records, {time, titles["cpu_time"]});
    add_named_rows(
        transformed(records, [&](const CsvRow* record) { return google_csv_row(*record, titles, numbers); }),
        suite);
    read_google_context(source.text(), suite);
}

}  // namespace regress::formats
