// Where a table starts, and what its columns mean: which identify a row, and which are its values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/csv_table.hpp"

namespace regress::formats {

// The kinds of value come first, the likeliest to be the main one before the others.
enum class ColumnRole : std::uint8_t {
    value,      // it is called that, or result, score or median
    time,       // its title starts with time, mean, duration or latency
    measure,    // its title has a unit, or names something that is measured
    unknown,    // numbers under any other title
    statistic,  // such as a maximum or a deviation
    parameter,  // may tell apart benchmarks of one name
    name,
    unit,
    context,  // such as a date or the number of a repetition; it identifies nothing
};

inline bool is_value(ColumnRole role) {
    return role <= ColumnRole::statistic;
}

// By the titles, and by the cells of some rows.
std::vector<ColumnRole> roles_of_columns(const CsvRow& titles, std::span<const CsvRow> rows);

// The column with such a title, or else the first of text that may identify a row, or else the very first.
// no_column if that one only numbers the rows or holds values.
std::size_t name_column(const std::vector<ColumnRole>& roles, std::span<const CsvRow> rows);

bool holds_numbers(std::span<const CsvRow> rows, std::size_t column);

// Finds the columns that differ between rows with the same key.
class VaryingColumns {
public:
    VaryingColumns(std::vector<std::size_t> key, std::vector<std::size_t> watched)
        : key_(std::move(key)), watched_(std::move(watched)), varies_(watched_.size()) {}

    void add(const CsvRow& row);
    [[nodiscard]] std::vector<std::size_t> found() const;

private:
    std::vector<std::size_t> key_;
    std::vector<std::size_t> watched_;
    std::vector<bool> varies_;
    std::unordered_map<std::string, std::vector<std::string>> first_cells_;
};

struct ValueColumn {
    std::size_t place = 0;
    std::string metric;
    std::string unit;  // unless the row has its own
    std::size_t unit_place = no_column;
    bool is_count = false;  // the row's unit is then only a multiple: k, M, or B for billions
};

// Where a table states how uncertain its main value is.
struct ErrorColumn {
    std::size_t place = no_column;
    double standard_errors = 1;  // how many of them its cells hold
    bool is_relative = false;
};

struct TableModel {
    std::string harness;  // if it is a known one's

    std::size_t name = 0;  // without one, all rows are named after the main value
    std::size_t scope = no_column;
    std::size_t device = no_column;
    std::map<std::size_t, std::string> params;  // with their names

    std::vector<ValueColumn> values;  // the main one first
    std::size_t divisor = no_column;  // of the main one
    ErrorColumn error;
    bool fails_with_zero = false;  // a row of zeros, which may end early, is a benchmark that failed
};

// Takes the row of units that some tables have under their titles. False if it is no such row.
bool take_units_from(const CsvRow& row, CsvRow& titles);

// Of a table that a known harness wrote, or else absent.
std::optional<TableModel> known_model(const CsvRow& titles);

struct TableStart {
    std::size_t from = 0;
    char separator = ',';
    bool has_titles = false;
};

// Where a table of results starts, if the text is one. A few lines may stand above it.
std::optional<TableStart> find_table(std::string_view text);

}  // namespace regress::formats
