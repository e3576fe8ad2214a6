// Google Benchmark's console table and its CSV.
#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "formats/csv_table.hpp"
#include "formats/google_rows.hpp"
#include "formats/readers.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace regress {
namespace {

void add_named_rows(std::vector<GoogleRow> rows, Suite& suite) {
    find_aggregates(rows);
    GoogleRows adder(suite);
    for (const GoogleRow& row : rows) adder.add(row);
}

// Such as 1.5k, 3.2Gi/s or 12m. Older versions wrote powers of 1024 without the i, and only for bytes.
void add_shown_counter(GoogleRow& row, std::string_view name, const Regex::Groups& shown,
                       const SourceText& source) {
    const std::string_view prefix = shown[3].substr(0, 1);
    const double base = shown[3].ends_with('i') || name == "bytes_per_second" ? 1024 : 1000;
    const double power =
        prefix.empty()
            ? 0
            : static_cast<double>(std::string_view("pnum kMGTP").find(prefix == "K" ? "k" : prefix)) - 4;
    row.add_counter(name, source.number(shown[2]) * std::pow(power < 0 ? 1000 : base, power));
    if (row.cells.back().unit.empty()) row.cells.back().unit = shown[4];
}

// The counters, then the label.
void read_row_end(GoogleRow& row, std::string_view text, const std::vector<std::string>& columns,
                  const SourceText& source) {
    static const Regex counter(R"(\s*(?:([^\s=]+)=)?()" + number_pattern +
                               R"()([kKMGTP]i?|[munp])?(/s|s)?(?:\s|$))");
    for (std::size_t place = 0;; ++place) {
        const Regex::Groups shown = counter.match_start(text);
        if (shown.empty() || (shown[1].empty() && place >= columns.size())) break;
        add_shown_counter(row, shown[1].empty() ? columns[place] : shown[1], shown, source);
        text.remove_prefix(shown[0].size());
    }
    row.label = trim(text);
}

// Where the last name in the text starts. On a line of its own it may hold spaces; otherwise only in
// brackets.
std::size_t start_of_name(std::string_view text, bool has_lines) {
    if (has_lines) return text.rfind('\n') + 1;
    int depth = 0;
    std::size_t at = text.size();
    for (; at > 0 && (depth > 0 || text[at - 1] != ' '); --at)
        depth += static_cast<int>(text[at - 1] == '>') - static_cast<int>(text[at - 1] == '<');
    return at;
}

GoogleRow console_row(std::string_view name, const Regex::Groups& found, const SourceText& source) {
    if (name.empty()) source.reject_line(found[0].substr(1));
    GoogleRow row{std::string(name)};
    if (found[5] == "ERROR OCCURRED") row.error = found[6].empty() ? "no reason given" : found[6];
    if (!found[5].empty()) return row;
    row.cells = {{"wall", source.number(found[1]), std::string(found[2])},
                 {"cpu", source.number(found[3]), std::string(found[4])}};
    return row;
}

// A spreadsheet may have changed their order and their spelling.
struct GoogleColumns {
    explicit GoogleColumns(const CsvRow& row) : written(&row) {
        for (const CsvCell& cell : row) {
            std::string& title = titles.emplace_back(cell.text);
            for (char& letter : title)
                letter =
                    letter == ' ' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
        }
    }

    [[nodiscard]] std::size_t place_of(std::string_view title) const {
        return std::ranges::find(titles, title) - titles.begin();
    }
    [[nodiscard]] bool has(std::string_view title) const { return place_of(title) < titles.size(); }
    [[nodiscard]] std::string text(const CsvRow& row, std::string_view title) const {
        return has(title) ? row[place_of(title)].text : "";
    }

    [[nodiscard]] GoogleRow read(const CsvRow& record, const CsvNumbers& numbers) const {
        GoogleRow row{.name = text(record, "name"), .label = text(record, "label")};
        if (text(record, "error_occurred") == "true" || text(record, "error_occurred") == "TRUE")
            row.error =
                text(record, "error_message").empty() ? "no reason given" : text(record, "error_message");
        if (!row.error.empty() || text(record, "real_time").empty()) return row;
        for (const auto& [metric, title] : {std::pair("wall", "real_time"), {"cpu", "cpu_time"}})
            row.cells.push_back(
                {metric, numbers.value_of(record[place_of(title)]), text(record, "time_unit")});
        constexpr std::array<std::string_view, 5> no_counters{"name", "iterations", "real_time", "cpu_time",
                                                              "label"};
        for (std::size_t at = 0; at < titles.size(); ++at) {
            const auto value = std::ranges::count(no_counters, titles[at]) == 0
                                   ? numbers.find_value(record[at])
                                   : std::nullopt;
            if (value) row.add_counter((*written)[at].text, *value);
        }
        return row;
    }

    const CsvRow* written;
    std::vector<std::string> titles;
};

void read_google_context(std::string_view text, Suite& suite) {
    static const Regex processor(R"(Run on \((\d+) X)");
    if (const Regex::Groups found = processor.find(text); !found.empty()) suite.machine["cores"] = found[1];
}

}  // namespace

void read_google_console(const SourceText& source, Suite& suite) {
    static const std::string time = "(" + number_pattern + R"()\s+(ns|us|ms|s))";
    static const Regex header(R"(Benchmark\s+Time\s+CPU\s+Iterations([^\n-]*))");
    static const Regex result(R"(\s)" + time + R"(\s+)" + time +
                              R"([ \t]+\d[\d,]*|\s(ERROR OCCURRED|SKIPPED): '([^\n]*?)'(?:\s|$))");
    static const Regex cut_result(R"(\S\s+[\d.]+(?: [num]?s?(?:\s+[\d.]*(?: [num]?s?)?)?)?\s*\z)");
    const std::string_view text = source.text();
    static const Regex row_without_header(R"(^BM_\S+\s+[\d.,]+ [num]?s\s+[\d.,]+ [num]?s\s+\d)");
    if (!header.is_in(text) && !row_without_header.is_in(text)) return;
    const bool has_lines = trim(text).find('\n') != std::string_view::npos;
    std::vector<GoogleRow> rows;
    std::vector<std::string> columns;
    std::size_t from = 0;
    for (bool more = true; more;) {
        const Regex::Groups found = result.find(text, from);
        more = !found.empty();
        std::string_view between = text.substr(from, more ? start_of(found[0], text) - from : text.size());
        between = between.substr(0, between.find_last_not_of(" \t\n") + 1);
        const std::size_t name = more ? start_of_name(between, has_lines) : between.size();
        if (!rows.empty() && !rows.back().cells.empty())
            read_row_end(rows.back(), between.substr(0, std::min(name, between.find('\n'))), columns, source);
        if (const Regex::Groups titles = header.find(between); !titles.empty()) {
            columns = split(trim(titles[1]), ' ');
            std::erase_if(columns, [](const std::string& title) {
                return title.empty() || title == "UserCounters...";
            });
        }
        if (!more) break;
        rows.push_back(console_row(trim(between.substr(name)), found, source));
        from = end_of(found[0], text) - (found[0].ends_with('\n') ? 1 : 0);
    }
    const std::string_view last = source.unfinished_line();
    if (start_of(last, text) >= from && cut_result.is_in(last)) source.reject_line(last);
    add_named_rows(std::move(rows), suite);
    read_google_context(text, suite);
}

void read_google_csv(const SourceText& source, Suite& suite) {
    static const Regex header(
        R"((?i)^[^\n{]*?(?:([,;\t])[ "]*real[_ ]time[ "]*(?:[,;\t]|$)|\breal[_ ]time[ "]*([,;\t])))");
    const Regex::Groups found = header.find(source.text());
    if (found.empty()) return;
    const CsvTable table(source, start_of(found[0], source.text()), found[found[1].empty() ? 2 : 1].front());
    const GoogleColumns columns(table.rows().front());
    if (!columns.has("name") || !columns.has("cpu_time")) return;
    std::vector<const CsvRow*> records;
    for (const CsvRow& row : table.rows()) {
        const bool is_short = row.size() < columns.titles.size();
        if (is_short && row.front().written.starts_with('"')) source.reject_line(row.front().written);
        // Other short rows are lines of a log.
        if (!is_short && columns.text(row, "real_time") != columns.text(table.rows().front(), "real_time"))
            records.push_back(&row);
    }
    const CsvNumbers numbers(table, records, {columns.place_of("real_time"), columns.place_of("cpu_time")});
    std::vector<GoogleRow> rows(records.size());
    std::ranges::transform(records, rows.begin(),
                           [&](const CsvRow* record) { return columns.read(*record, numbers); });
    add_named_rows(std::move(rows), suite);
    read_google_context(source.text(), suite);
}

}  // namespace regress
