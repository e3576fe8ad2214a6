// Name, value and an optional unit, with or without titles. Further columns with titles are metrics.
#include <algorithm>

#include "formats/csv_table.hpp"
#include "formats/readers.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

constexpr std::size_t no_column = std::string::npos;

struct CsvLayout {
    std::size_t name = 0;
    std::size_t value = 1;
    std::size_t unit = 2;
    CsvRow titles;
};

CsvLayout layout_with_titles(const CsvRow& titles) {
    static const Regex name(R"((?i)\A(?:name|benchmark|bench|test|case|command)(?:[ _]?name)?\z)");
    static const Regex unit(R"((?i)\Aunits?\z)");
    static const Regex value(R"((?i)\A(?:value|result|score|median)\b)");
    static const Regex time(R"((?i)\A(?:time|mean|duration|latency|seconds)(?:\b|_))");
    CsvLayout layout{column_like(titles, name), column_like(titles, value), column_like(titles, unit),
                     titles};
    if (layout.value == no_column) layout.value = column_like(titles, time);
    if (layout.value == no_column) layout.value = layout.name + 1;
    return layout;
}

bool is_numeric(const CsvCell& cell) {
    static const Regex numeric(R"(\A-?\d[\d.,]*(?:[eE][+-]?\d+)?\z)");
    return numeric.is_in(cell.text);
}

// Checks the row's shape, leaves only the number in its value's cell, and gives the unit.
std::string unit_of_row(CsvRow& row, const CsvLayout& layout, const SourceText& source) {
    if (row.size() <= std::max(layout.name, layout.value) || row[layout.name].text.empty())
        source.reject_line(row.front().written);
    const std::size_t width = layout.titles.empty() ? 3 : layout.titles.size();
    const bool has_own_unit = layout.unit < row.size() && !row[layout.unit].text.empty();
    if ((row.size() > width && !row[width].text.empty()) || (has_own_unit && is_numeric(row[layout.unit]))) {
        source.reject(
            row.front().written,
            "this row has a cell too many; put a name or a number that holds the separator in quotes");
    }
    std::string attached = take_unit(row[layout.value]);
    if (has_own_unit) return row[layout.unit].text;
    if (!attached.empty() || layout.value >= layout.titles.size()) return attached;
    return unit_in_title(layout.titles[layout.value].text);
}

void add_further_columns(const CsvRow& row, const CsvLayout& layout, const CsvNumbers& numbers,
                         Reported& benchmark) {
    for (std::size_t at = 0; at < std::min(row.size(), layout.titles.size()); ++at) {
        const std::string& title = layout.titles[at].text;
        if (at == layout.name || at == layout.value || title == "value" || !is_numeric(row[at])) continue;
        if (const auto value = numbers.find_value(row[at]))
            benchmark.add(title, *value, unit_in_title(title));
    }
}

void read_csv_rows(const CsvTable& table, const CsvLayout& layout, SuiteResults& suite) {
    std::vector<CsvRow> rows;
    std::vector<std::string> units;
    for (const CsvRow& row : table.rows()) {
        const bool is_titles = std::ranges::equal(row, layout.titles, {}, &CsvCell::text, &CsvCell::text);
        if (is_titles || row.front().written.starts_with('#') || row.front().text == "```") continue;
        units.push_back(unit_of_row(rows.emplace_back(row), layout, table.source()));
    }
    std::vector<const CsvRow*> all = transformed(rows, [](const CsvRow& row) { return &row; });
    const CsvNumbers numbers(table, all, {layout.value});
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const CsvRow& row = rows[i];
        Reported& benchmark = suite.again({row[layout.name].text});
        if (row[layout.value].text.empty()) continue;
        benchmark.add("value", numbers.value_of(row[layout.value]), units[i]);
        add_further_columns(row, layout, numbers, benchmark);
    }
}

}  // namespace

void read_plain_csv(const SourceText& source, SuiteResults& suite) {
    static const Regex titles(
        R"((?i)^(?:[^\n]*?([,;\t]))?? *"?(?:name|benchmark|bench|test|case|command)(?:[ _]?name)?"? *(?:([,;\t])|$))");
    static const Regex first_row(
        R"(^(?:"[^"\n]+"|[^,;\t\n"]+|[^;\t\n"]+) *([,;\t]) *"?(?:-?\d[\d.,' ]*(?:[eE][+-]?\d+)?|(?i:nan|inf))(?: ?[^\s\d,;]{0,2}[sB])?"? *(?:[,;\t][^\n]*)?$)");
    // Only a few lines may stand above the table, or any log would pass for one.
    constexpr int most_lines_above = 8;
    std::size_t from = 0;
    const std::string_view text = source.text();
    for (int lines = 0; lines < most_lines_above && from < text.size(); ++lines) {
        const std::string_view line = text.substr(from, text.find('\n', from) - from);
        const Regex::Groups named = titles.match_start(line);
        const bool is_row = first_row.is_in(line);
        if (!named.empty() && !is_row && !(named[1].empty() && named[2].empty())) {
            const CsvTable table(source, from, named[named[2].empty() ? 1 : 2].front());
            const CsvLayout layout = layout_with_titles(table.rows().front());
            if (layout.name != no_column) read_csv_rows(table, layout, suite);
            return;
        }
        // Under other lines, it takes two rows to make a table.
        const bool is_alone = !trim(text.substr(0, from)).empty() &&
                              first_row.match_start(trim(text.substr(from + line.size()))).empty();
        if (is_row && !is_alone) {
            const std::size_t other =
                line.find_first_of(";\t", line.starts_with('"') ? line.find('"', 1) : 0);
            read_csv_rows(CsvTable(source, from, other != std::string_view::npos ? line[other] : ','), {},
                          suite);
            return;
        }
        from += line.size() + 1;
    }
}

}  // namespace regress::formats
