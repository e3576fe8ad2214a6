#include "formats/csv_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "results/direction.hpp"
#include "results/units.hpp"
#include "util/printable.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

// As 1,234 and -12.500 could. A table may ask this of millions of cells.
bool could_be_either(std::string_view text) {
    if (text.starts_with('-')) text.remove_prefix(1);
    if (text.size() < 5 || text.size() > 7 || text.front() == '0') return false;
    const char mark = text[text.size() - 4];
    const auto digits =
        std::ranges::count_if(text, [](char letter) { return letter >= '0' && letter <= '9'; });
    return (mark == '.' || mark == ',') && digits + 1 == std::ssize(text);
}

// The decimal mark that the number shows, or 0.
char decimal_mark_in(const std::string& text) {
    const std::size_t last = text.find_last_of(".,");
    if (last == std::string::npos || could_be_either(text)) return 0;
    const bool is_repeated = text.find(text[last]) != last;
    return (text[last] == '.') != is_repeated ? '.' : ',';
}

}  // namespace

bool take_row(std::string_view& text, char separator, CsvRow& row, bool has_quotes) {
    row.clear();
    std::size_t at = 0;
    bool is_closed = true;
    for (bool has_more = true; has_more; ++at) {
        while (at < text.size() && text[at] == ' ') ++at;
        const std::size_t start = at;
        std::string content;
        // A doubled quote closes one part and opens the next.
        while (has_quotes && at < text.size() && text[at] == '"') {
            const std::size_t end = text.find('"', at + 1);
            is_closed = end != std::string_view::npos;
            content.append(at > start ? "\"" : "").append(text.substr(at + 1, end - at - 1));
            at = is_closed ? end + 1 : text.size();
        }
        const std::size_t bare = at;
        while (at < text.size() && text[at] != separator && text[at] != '\n') ++at;
        const std::string_view written = text.substr(start, at - start);
        row.push_back(
            {std::string(trim(bare == start ? written : content.append(text.substr(bare, at - bare)))),
             written});
        has_more = at < text.size() && text[at] == separator;
    }
    text.remove_prefix(std::min(at, text.size()));
    return is_closed;
}

bool CsvReader::next(CsvRow& row) {
    while (!rest_.empty()) {
        if (!take_row(rest_, separator_, row))
            source_->reject(row.back().written, std::string("a quote is not closed; ") + advice_on_results);
        if (std::ranges::any_of(row, &CsvCell::is_filled)) return true;
    }
    return false;
}

std::vector<CsvRow> read_rows(const SourceText& source, std::size_t from, char separator) {
    std::vector<CsvRow> rows;
    CsvReader reader(source, from, separator);
    for (CsvRow row; reader.next(row);) rows.push_back(row);
    return rows;
}

const std::string& text_in(const CsvRow& row, std::size_t column) {
    static const std::string nothing;
    return column < row.size() ? row[column].text : nothing;
}

bool is_no_data(const CsvRow& row, const CsvRow& titles) {
    return row.front().written.starts_with('#') || row.front().text == "```" ||
           std::ranges::equal(row, titles, {}, &CsvCell::text, &CsvCell::text);
}

bool is_total(const CsvRow& row) {
    return row.front().text == "Total" || row.front().text == "TOTAL";
}

std::string plain_title(std::string title) {
    for (char& letter : title)
        letter = letter == ' ' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return title;
}

CsvTitles::CsvTitles(const CsvRow& row) : written_(&row) {
    for (const CsvCell& cell : row) plain_.push_back(plain_title(cell.text));
}

std::size_t CsvTitles::operator[](std::string_view title) const {
    const auto found = std::ranges::find(plain_, title);
    return found != plain_.end() ? found - plain_.begin() : no_column;
}

bool CsvTitles::has(std::initializer_list<std::string_view> titles) const {
    return std::ranges::all_of(titles, [&](std::string_view title) { return (*this)[title] != no_column; });
}

std::map<std::size_t, std::string> CsvTitles::after(std::string_view prefix) const {
    std::map<std::size_t, std::string> found;
    for (std::size_t at = 0; at < plain_.size(); ++at) {
        if (plain_[at].starts_with(prefix)) found[at] = (*written_)[at].text.substr(prefix.size());
    }
    return found;
}

bool is_no_value(std::string_view text) {
    static const Regex word(R"((?i)\A(?:-+|–|\?|—|#?n/?a|n\.a\.|null|none|nil)\z)");
    return word.is_in(text);
}

bool is_no_result(std::string_view text) {
    static const Regex word(
        R"((?i)\A(?:(?:cuda )?oom|out of memory|dnf|fail(?:ed|ure)?|err(?:or)?|crash(?:ed)?|timed?[-_ ]?out|killed|skip(?:ped)?)\z)");
    return is_no_value(text) || word.is_in(text);
}

bool is_amount(CsvCell cell) {
    take_error(cell);
    take_unit(cell);
    return parse_written_number(cell.text).has_value();
}

std::size_t column_like(const CsvRow& row, const Regex& title) {
    const auto found = std::ranges::find_if(row, [&](const CsvCell& cell) { return title.is_in(cell.text); });
    return found != row.end() ? found - row.begin() : no_column;
}

std::string plain_unit(const std::string& unit) {
    // A lone M is more likely a million than a minute.
    const std::string lower = plain_title(unit);
    return lower != "m" && (seconds_in(lower) || lower == "bytes") ? lower : unit;
}

std::string snake_title(std::string title) {
    static const Regex hump(R"(([a-z]{2}|\d)([A-Z]))");
    static const Regex gap(R"([-_ .]+)");
    hump.replace_all(title, R"(\1_\2)");
    gap.replace_all(title, "_");
    return plain_title(title);
}

std::string unit_in_title(const std::string& title) {
    static const Regex in_brackets(R"([(\[]\s*([^)\]]+?)\s*[)\]](?: *(?:↑|↓))?\z)");
    // A direction, or a load such as 500 req/s.
    static const Regex no_unit(R"((?i)etter\z|\A(?:↑|↓|\d[\d.,]*[\dk] ?[a-z]+(?:/s\w*|ps))\z)");
    static const Regex last_word(R"((per)?_(?:(ns|us|ms|s|sec|seconds|bytes)|([kmg])(i?)b)\z)");
    if (const Regex::Groups found = in_brackets.find(title); !found.empty())
        return no_unit.is_in(found[1]) ? "" : plain_unit(std::string(found[1]));
    const std::string words = snake_title(title);
    if (const NameEnding ending = ending_of(words); ending.is_doubtful || !ending.rate.empty())
        return ending.rate;
    const Regex::Groups found = last_word.find(words);
    if (found.empty() || !found[1].empty()) return "";
    if (!found[2].empty()) return std::string(found[2]);
    // A bandwidth in MB is one for each second.
    if (direction_of({words}).better == Better::higher) return "";
    return fmt::format("{:c}{}B", std::toupper(found[3].front()), found[4]);
}

std::string take_unit(CsvCell& cell) {
    static const Regex with_unit(R"(\A(-?[\d.,' ]*\d(?:[eE][+-]?\d+)?) ?([^\d\s.,+-][^\s\d]*)\z)");
    if (cell.text.empty() || std::isdigit(static_cast<unsigned char>(cell.text.back())) != 0) return "";
    const Regex::Groups found = with_unit.find(cell.text);
    if (found.empty()) return "";
    std::string unit(found[2]);
    cell.text.resize(found[1].size());
    return unit;
}

std::string take_error(CsvCell& cell) {
    const std::size_t sign = std::min(cell.text.find("±"), cell.text.find("+/-"));
    if (sign == std::string::npos) return "";
    std::string error(trim(cell.text.substr(cell.text[sign] == '+' ? sign + 3 : sign + 2)));
    cell.text = std::string(trim(cell.text.substr(0, sign)));
    CsvCell number = cell;
    CsvCell rest{error};
    if (const std::string unit = take_unit(rest); unit != "%" && take_unit(number).empty()) cell.text += unit;
    return error;
}

CsvNumbers::CsvNumbers(const SourceText& source, char separator, const std::vector<const CsvRow*>& rows,
                       const std::vector<std::size_t>& columns)
    : source_(&source), separator_(separator) {
    for (const CsvRow* row : rows) {
        for (const std::size_t column : columns) learn_from(text_in(*row, column));
    }
}

void CsvNumbers::learn_from(const std::string& cell) {
    if (decimal_mark_ != 0) return;
    CsvCell number{cell};
    take_error(number);
    take_unit(number);
    if (!parse_written_number(number.text, decimal_mark_in(number.text))) return;
    decimal_mark_ = decimal_mark_in(number.text);
    has_commas_ = has_commas_ || number.text.find(',') != std::string::npos;
}

std::optional<double> CsvNumbers::find_value(const CsvCell& cell) const {
    if (decimal_mark_ != 0) return parse_written_number(cell.text, decimal_mark_);
    // Only where commas do not part the cells is a lone point likely to be anything but a decimal one.
    if (separator_ != ';' && !has_commas_) return parse_written_number(cell.text, '.');
    return could_be_either(cell.text) ? std::nullopt
                                      : parse_written_number(cell.text, decimal_mark_in(cell.text));
}

double CsvNumbers::value_of(const CsvCell& cell) const {
    if (const auto value = find_value(cell)) return *value;
    std::string_view problem = "is not a number; mend it, or leave the cell empty";
    if (could_be_either(cell.text)) {
        problem =
            "could hold a decimal mark or a thousands separator; drop the separator, or add a fourth decimal";
    } else if (parse_written_number(cell.text, decimal_mark_in(cell.text))) {
        problem = "has another decimal mark than the numbers before it; use one throughout";
    }
    source_->reject(cell.written, fmt::format("'{}' {}", shorten(printable(cell.text), 40), problem));
}

}  // namespace regress::formats
