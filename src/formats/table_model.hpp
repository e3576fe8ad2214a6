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
#include "formats/direction_column.hpp"
#include "formats/row_status.hpp"
#include "results/suite.hpp"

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

// Absent where the title alone does not tell.
std::optional<ColumnRole> role_by_title(const std::string& title);

// By the titles, and by the cells of some rows.
std::vector<ColumnRole> roles_of_columns(const CsvRow& titles, std::span<const CsvRow> rows);

// The column with such a title, or else the first of text that may identify a row, or else the very first.
// no_column if that one only numbers the rows or holds values.
std::size_t name_column(const std::vector<ColumnRole>& roles, std::span<const CsvRow> rows);

bool holds_numbers(std::span<const CsvRow> rows, std::size_t column);

// Whether it differs between rows that agree in their names and parameters.
bool tells_rows_apart(std::size_t column, const std::vector<ColumnRole>& roles, std::span<const CsvRow> rows);

// The row's cells in those columns, as one text.
std::string cells_under(const std::vector<std::size_t>& key, const CsvRow& row);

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

// Where a table states how uncertain a value is.
struct ErrorColumn {
    std::size_t place = no_column;
    double standard_errors = 1;  // how many of them its cells hold
    bool is_relative = false;
    std::string unit;                     // unless the cell has its own; empty for the value's
    std::size_t count_place = no_column;  // of the samples, if its cells hold their standard deviation
};

// What a table's error is taken to hold where it does not say: half of a 95% interval, or the standard
// deviation of ten runs, which is what hyperfine makes.
inline constexpr double standard_errors_in_a_margin = 1.96;
inline constexpr double standard_errors_in_a_deviation = 3.16;

struct ValueColumn {
    std::size_t place = 0;
    std::string metric;
    std::string unit;  // unless the row has its own
    std::size_t unit_place = no_column;
    bool is_count = false;  // the row's unit is then only a multiple: k, M, or B for billions
    Judged judged = Judged::if_first;
    ErrorColumn error;
};

// It describes a row, and is a parameter if rows cannot be told apart without it.
struct TraitColumn {
    std::size_t place = 0;
    bool is_a_setting = false;  // by its title, so it is no result
};

struct TableModel {
    std::string harness;  // if it is a known one's

    std::size_t name = 0;  // without one, all rows are named after the first value
    std::size_t scope = no_column;
    std::size_t device = no_column;
    std::map<std::size_t, std::string> params;  // with their names

    std::vector<ValueColumn> values;  // those that are judged come first
    std::size_t divisor = no_column;  // of the first
    bool fails_with_zero = false;     // a row of zeros, which may end early, is a benchmark that failed

    std::optional<std::vector<TraitColumn>> traits;  // the likeliest parameter first; absent if all are known
    std::vector<std::size_t> unknown;                // numbers of which nothing says which way is better
    std::vector<std::size_t> unread;                 // text under the title of a time
    std::size_t lost_time = no_column;  // one of those that looks like a result, if no other time is judged
    std::vector<StatusColumn> statuses;
    DirectionColumn direction;        // of the first value
    std::size_t subject = no_column;  // names what each row's value measures

    [[nodiscard]] bool judges_any() const {
        return !values.empty() && values.front().judged != Judged::on_request;
    }
};

// Of any table with titles, by those and by some of its rows. It has no values if no column holds numbers.
TableModel inferred_model(const CsvRow& titles, std::span<const CsvRow> rows);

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
