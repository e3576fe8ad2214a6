#include "formats/table.hpp"

#include <algorithm>
#include <set>

#include "formats/cell_spelling.hpp"
#include "util/regex.hpp"

namespace regress::formats {
namespace {

// Such as the machine's, in a report: "OS" and "Memory" under "Property" and "Value".
bool describes_a_setup(const Table& table, const TableModel& model) {
    static const Regex of_a_setup(
        R"((?i)\A(?:property|parameter|setting|option|attribute|spec(?:ification)?)\z)");
    if (table.titles.size() != 2 || model.name != 0 || plain_title(table.titles[1].text) != "value")
        return false;
    const std::string& title = table.titles[0].text;
    if (role_by_title(title) == ColumnRole::name || model.subject != no_column) return false;
    std::set<std::string> phrases;
    for (const CsvRow& row : table.first_rows) {
        if (!text_in(row, 1).empty() && !is_amount(row[1]) && !is_no_result(row[1].text))
            phrases.insert(row[1].text);
    }
    return phrases.size() >= (of_a_setup.is_in(title) ? 1U : 2U);
}

}  // namespace

Table table_of(const SourceText& source, CsvRow titles, std::vector<CsvRow> rows) {
    Table table{.source = &source, .titles = std::move(titles)};
    const CellSpelling spelling(table.titles);
    for (CsvRow& row : rows) spelling.simplify(row);
    table.first_rows.assign(rows.begin(),
                            rows.begin() + std::min<std::ptrdiff_t>(std::ssize(rows), rows_to_infer_from));
    table.for_each_row = [all = std::move(rows)](const Table::Visit& visit) {
        for (CsvRow row : all) visit(row);
    };
    return table;
}

Table csv_table_at(const SourceText& source, const TableStart& start) {
    Table table{.source = &source, .separator = start.separator};
    CsvReader rows(source, start.from, start.separator);
    if (start.has_titles) {
        rows.next(table.titles);
        CsvReader after_units = rows;
        if (CsvRow units; after_units.next(units) && take_units_from(units, table.titles)) rows = after_units;
    }
    const CellSpelling spelling(table.titles);
    table.for_each_row = [rows, spelling, titles = table.titles](const Table::Visit& visit) {
        CsvReader rest = rows;
        for (CsvRow row; rest.next(row);) {
            if (is_no_data(row, titles)) continue;
            spelling.simplify(row);
            visit(row);
        }
    };
    for (CsvRow row; table.first_rows.size() < rows_to_infer_from && rows.next(row);) {
        if (!is_no_data(row, table.titles)) spelling.simplify(table.first_rows.emplace_back(row));
    }
    return table;
}

bool looks_like_results(const Table& table, const TableModel& model) {
    if (describes_a_setup(table, model)) return false;
    return model.judges_any() ||
           (!model.values.empty() && role_by_title(text_in(table.titles, model.name)) == ColumnRole::name);
}

}  // namespace regress::formats
