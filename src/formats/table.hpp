// A table's titles and rows, whether it was written as CSV, as Markdown or as JSON.
#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/table_model.hpp"

namespace regress::formats {

// Of the cells that hold the median of a list, by where they are written.
using CellSamples = std::unordered_map<const char*, std::vector<double>>;

// The rows are not kept, since a table may have millions.
struct Table {
    using Visit = std::function<void(CsvRow&)>;

    const SourceText* source = nullptr;  // which the cells' `written` lie in
    char separator = ',';
    CsvRow titles;
    std::vector<CsvRow> first_rows;  // enough to infer a model from
    std::function<void(const Visit&)> for_each_row;
    std::string scope;  // such as the heading that it stands under
    const CellSamples* samples = nullptr;
};

inline constexpr std::size_t rows_to_infer_from = 200;

Table table_of(const SourceText& source, CsvRow titles, std::vector<CsvRow> rows);

// The table that starts there in the source.
Table csv_table_at(const SourceText& source, const TableStart& start);

// Documents and JSON hold many tables that are not results. This is false for those.
bool looks_like_results(const Table& table, const TableModel& model);

}  // namespace regress::formats
