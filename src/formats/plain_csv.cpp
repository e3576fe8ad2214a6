// CSV: a known harness's, any other with titles, or bare rows of name, value and unit.
#include <fmt/core.h>

#include <algorithm>

#include "formats/readers.hpp"
#include "formats/result_table.hpp"
#include "util/printable.hpp"
#include "util/regex.hpp"

namespace regress::formats {
namespace {

[[noreturn]] void reject_for_lack_of_numbers(const SourceText& source, const CsvRow& row) {
    source.reject(row.front().written,
                  fmt::format("no column holds numbers, and this row ends in '{}'; write results like "
                              "1.5 or 1.5 ms, under a title such as 'value'",
                              shorten(printable(row.back().text), 40)));
}

// As "parse x 2,310,220 ops/sec" and "took 1,5 s" are: their commas lie within a number.
bool is_a_sentence(const CsvRow& row) {
    static const Regex first_digits(R"([\s:=]\d{1,3}\z)");
    static const Regex rest_of_number(R"(\A(?:\d{3}(?:\.\d+)?\z|[\d.]+ ?[^\d.eE]))");
    if (row.size() < 2 || row.front().written.starts_with('"')) return false;
    const bool is_tight = row[1].written.data() == row[0].written.data() + row[0].written.size() + 1;
    return is_tight && first_digits.is_in(row[0].written) && rest_of_number.is_in(row[1].written);
}

// Titles that mean something show that it is a table, and so does a row that no sentence looks like.
void reject_sentences(const Table& table) {
    const auto means_something = [](const CsvCell& title) { return role_by_title(title.text).has_value(); };
    if (table.separator != ',' || table.first_rows.empty() ||
        std::ranges::any_of(table.titles, means_something) ||
        !std::ranges::all_of(table.first_rows, is_a_sentence))
        return;
    const CsvRow& row = table.first_rows.front();
    table.source->reject(
        row.front().written,
        fmt::format(
            "the comma in '{}' seems to lie within a number; if this is a table, start it with the line "
            "name,value, and if not, take the number from a run with --extract",
            shorten(printable(row[0].text + "," + row[1].text), 60)));
}

}  // namespace

bool starts_with_titles(const SourceText& source) {
    const std::optional<TableStart> start = find_table(source.text());
    return start && start->has_titles && !has_log_prefix(source.text().substr(start->from));
}

void read_plain_csv(const SourceText& source, SuiteResults& suite) {
    const std::optional<TableStart> start = find_table(source.text());
    if (!start) return;
    const Table table = csv_table_at(source, *start);
    std::optional<TableModel> model = known_model(table.titles);
    if (suite.harness != "csv" && (!model || model->harness != suite.harness)) return;
    if (!model) {
        reject_sentences(table);
        model = table.titles.empty() ? TableModel{.values = {{1, "value", "", 2}}}
                                     : inferred_model(table.titles, table.first_rows);
    }
    if (model->values.empty())
        reject_for_lack_of_numbers(source,
                                   table.first_rows.empty() ? table.titles : table.first_rows.front());
    read_table(table, std::move(*model), suite);
}

}  // namespace regress::formats
