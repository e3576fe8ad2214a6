#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/source_text.hpp"
#include "util/regex.hpp"

namespace regress::formats {

struct CsvCell {
    std::string text;          // without quotes, or space at either end
    std::string_view written;  // in the source
};

using CsvRow = std::vector<CsvCell>;

class CsvTable {
public:
    // From this place in the text on. Rows with nothing in them are left out.
    CsvTable(const SourceText& source, std::size_t from, char separator);

    [[nodiscard]] const SourceText& source() const { return *source_; }
    [[nodiscard]] char separator() const { return separator_; }
    [[nodiscard]] const std::vector<CsvRow>& rows() const { return rows_; }

private:
    CsvCell read_cell(std::size_t& at) const;

    const SourceText* source_;
    char separator_;
    std::vector<CsvRow> rows_;
};

// The first cell that matches, or npos.
std::size_t column_like(const CsvRow& row, const Regex& title);

// From "time (ms)", "size [KB]" or "time_ms".
std::string unit_in_title(const std::string& title);

// Cuts off the unit that may follow a number in its cell, and gives it.
std::string take_unit(CsvCell& cell);

// A table's numbers, with a decimal point or a decimal comma, as the clear ones among them show.
class CsvNumbers {
public:
    CsvNumbers(const CsvTable& table, const std::vector<const CsvRow*>& rows,
               const std::vector<std::size_t>& columns);

    // Throws a FileError for what is no number, or could be either of two.
    [[nodiscard]] double value_of(const CsvCell& cell) const;

    // The same, but absent instead.
    [[nodiscard]] std::optional<double> find_value(const CsvCell& cell) const;

private:
    const SourceText* source_;
    char decimal_mark_ = 0;  // 0 while nothing shows it
};

}  // namespace regress::formats
