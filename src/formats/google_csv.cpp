#include <algorithm>
#include <array>

#include "formats/csv_table.hpp"
#include "formats/google_rows.hpp"
#include "formats/readers.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"

namespace regress::formats {
namespace {

struct GoogleColumns {
    CsvTitles titles;

    [[nodiscard]] const std::string& text(const CsvRow& row, std::string_view title) const {
        return text_in(row, titles[title]);
    }

    [[nodiscard]] GoogleRow read(const CsvRow& record, const CsvNumbers& numbers) const {
        GoogleRow row{.name = text(record, "name"), .label = text(record, "label")};
        if (text(record, "error_occurred") == "true" || text(record, "error_occurred") == "TRUE")
            row.error =
                text(record, "error_message").empty() ? "no reason given" : text(record, "error_message");
        if (!row.error.empty() || text(record, "real_time").empty()) return row;
        for (const auto& [metric, title] : {std::pair("wall", "real_time"), {"cpu", "cpu_time"}})
            row.cells.push_back({metric, numbers.value_of(record[titles[title]]), text(record, "time_unit")});
        constexpr std::array<std::string_view, 5> no_counters{"name", "iterations", "real_time", "cpu_time",
                                                              "label"};
        for (std::size_t at = 0; at < titles.plain().size(); ++at) {
            const auto value =
                !contains(no_counters, titles.plain()[at]) ? numbers.find_value(record[at]) : std::nullopt;
            if (value) row.add_counter(titles.written()[at].text, *value);
        }
        return row;
    }
};

}  // namespace

void read_google_csv(const SourceText& source, SuiteResults& suite) {
    static const Regex header(
        R"((?i)^[^\n{]*?(?:([,;\t])[ "]*real[_ ]time[ "]*(?:[,;\t]|$)|\breal[_ ]time[ "]*([,;\t])))");
    const Regex::Groups found = header.find(source.text());
    if (found.empty()) return;
    const CsvTable table(source, start_of(found[0], source.text()), found[found[1].empty() ? 2 : 1].front());
    const GoogleColumns columns{CsvTitles(table.rows().front())};
    if (!columns.titles.has({"name", "cpu_time"})) return;
    std::vector<const CsvRow*> records;
    for (const CsvRow& row : table.rows()) {
        // A row that was skipped or that failed ends with its message, before the counters.
        const bool has_message =
            !columns.text(row, "error_message").empty() && columns.text(row, "real_time").empty();
        const bool is_short = row.size() < columns.titles.plain().size() && !has_message;
        if (is_short && row.front().written.starts_with('"')) source.reject_line(row.front().written);
        // Other short rows are lines of a log.
        if (!is_short && columns.text(row, "real_time") != columns.text(table.rows().front(), "real_time"))
            records.push_back(&row);
    }
    const CsvNumbers numbers(table, records, {columns.titles["real_time"], columns.titles["cpu_time"]});
    add_named_rows(transformed(records, [&](const CsvRow* record) { return columns.read(*record, numbers); }),
                   suite);
    read_google_context(source.text(), suite);
}

}  // namespace regress::formats
