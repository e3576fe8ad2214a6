#pragma once

#include <cstddef>
#include <initializer_list>
#include <map>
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

    [[nodiscard]] bool is_filled() const { return !text.empty(); }
};

using CsvRow = std::vector<CsvCell>;

inline constexpr std::size_t no_column = std::string::npos;

// The titles of a column of benchmarks' names, for a regular expression.
inline constexpr std::string_view name_title =
    "(?:name|benchmark|bench|test|case|command|series)(?:[ _]?name)?";

// Takes the first row off the text. False if a quote is not closed: the last cell then holds all the rest.
// Markdown's tables have no quotes.
bool take_row(std::string_view& text, char separator, CsvRow& row, bool has_quotes = true);

// Gives a table's rows one by one, from this place in the text on. Rows with nothing in them are left out.
class CsvReader {
public:
    CsvReader(const SourceText& source, std::size_t from, char separator)
        : source_(&source), rest_(source.text().substr(from)), separator_(separator) {}

    // False at the end.
    bool next(CsvRow& row);

private:
    const SourceText* source_;
    std::string_view rest_;
    char separator_;
};

// All of those rows at once.
std::vector<CsvRow> read_rows(const SourceText& source, std::size_t from, char separator);

// Nothing if the row has no such cell.
const std::string& text_in(const CsvRow& row, std::size_t column);

// Whether the row is a comment, a Markdown fence, or the titles again.
bool is_no_data(const CsvRow& row, const CsvRow& titles);

// Whether it is the sum that a spreadsheet's user may have added.
bool is_total(const CsvRow& row);

// In lower case, with underscores for spaces.
std::string plain_title(std::string title);

// Finds columns by their plain titles, since a spreadsheet may have changed their order and their spelling.
class CsvTitles {
public:
    explicit CsvTitles(const CsvRow& row);

    // The first with this title, or no_column.
    std::size_t operator[](std::string_view title) const;
    [[nodiscard]] bool has(std::initializer_list<std::string_view> titles) const;

    // The columns that start with this, each with the rest of its title.
    [[nodiscard]] std::map<std::size_t, std::string> after(std::string_view prefix) const;

    [[nodiscard]] const CsvRow& written() const { return *written_; }
    [[nodiscard]] const std::vector<std::string>& plain() const { return plain_; }

private:
    const CsvRow* written_;
    std::vector<std::string> plain_;
};

// Whether it says that there is no number, as "-" and "N/A" do.
bool is_no_value(std::string_view text);

// The same, or that there is none since something went wrong, as "OOM" does.
bool is_no_result(std::string_view text);

// Whether it holds a number, with or without a unit and an error.
bool is_amount(CsvCell cell);

// The first cell that matches, or no_column.
std::size_t column_like(const CsvRow& row, const Regex& title);

// A unit of time in lower case, and any other as it is.
std::string plain_unit(const std::string& unit);

// In lower case, with an underscore between each two of its words, also where it had "timeMs".
std::string snake_title(std::string title);

// From "time (ms)", "size [KB]", "time_ms" or "tok_s".
std::string unit_in_title(const std::string& title);

// Cuts off the unit that may follow a number in its cell, and gives it.
std::string take_unit(CsvCell& cell);

// Cuts off the error in "10.5 ± 0.3 ms", and gives it. The number keeps the unit.
std::string take_error(CsvCell& cell);

// A table's numbers, with a decimal point or a decimal comma, as the clear ones among them show.
class CsvNumbers {
public:
    // Learns from these columns of these rows.
    CsvNumbers(const SourceText& source, char separator, const std::vector<const CsvRow*>& rows = {},
               const std::vector<std::size_t>& columns = {});

    // Every cell must have been shown before any is read.
    void learn_from(const std::string& cell);

    // Throws a FileError for what is no number, or could be either of two.
    [[nodiscard]] double value_of(const CsvCell& cell) const;

    // The same, but absent instead.
    [[nodiscard]] std::optional<double> find_value(const CsvCell& cell) const;

private:
    const SourceText* source_;
    char separator_;
    char decimal_mark_ = 0;  // 0 while nothing shows it
    bool has_commas_ = false;
};

}  // namespace regress::formats
