#include "formats/csv_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "results/units.hpp"
#include "util/printable.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

bool could_be_either(const std::string& text) {
    static const Regex one_group(R"(\A-?[1-9]\d{0,2}[.,]\d{3}\z)");
    return one_group.is_in(text);
}

// The decimal mark that the number shows, or 0.
char decimal_mark_in(const std::string& text) {
    const std::size_t last = text.find_last_of(".,");
    if (last == std::string::npos || could_be_either(text)) return 0;
    const bool is_repeated = text.find(text[last]) != last;
    return (text[last] == '.') != is_repeated ? '.' : ',';
}

}  // namespace

CsvTable::CsvTable(const SourceText& source, std::size_t from, char separator)
    : source_(&source), separator_(separator) {
    const std::string_view text = source.text();
    for (std::size_t at = from; at < text.size(); ++at) {
        CsvRow row;
        row.reserve(rows_.empty() ? 1 : std::min<std::size_t>(rows_.back().size(), 16));
        row.push_back(read_cell(at));
        while (at < text.size() && text[at] == separator) row.push_back(read_cell(++at));
        if (std::ranges::any_of(row, [](const CsvCell& cell) { return !cell.text.empty(); }))
            rows_.push_back(std::move(row));
    }
}

CsvCell CsvTable::read_cell(std::size_t& at) const {
    const std::string_view text = source_->text();
    while (at < text.size() && text[at] == ' ') ++at;
    const std::size_t start = at;
    std::string content;
    // A doubled quote closes one part and opens the next.
    while (at < text.size() && text[at] == '"') {
        const std::size_t end = text.find('"', at + 1);
        if (end == std::string_view::npos)
            source_->reject(text.substr(start), std::string("a quote is not closed; ") + advice_on_results);
        content.append(at > start ? "\"" : "").append(text.substr(at + 1, end - at - 1));
        at = end + 1;
    }
    const std::size_t bare = at;
    while (at < text.size() && text[at] != separator_ && text[at] != '\n') ++at;
    const std::string_view written = text.substr(start, at - start);
    return {std::string(trim(bare == start ? written : content.append(text.substr(bare, at - bare)))),
            written};
}

std::size_t column_like(const CsvRow& row, const Regex& title) {
    const auto found = std::ranges::find_if(row, [&](const CsvCell& cell) { return title.is_in(cell.text); });
    return found != row.end() ? found - row.begin() : std::string::npos;
}

std::string unit_in_title(const std::string& title) {
    static const Regex unit(R"([(\[]\s*([^)\]]+?)\s*[)\]]\z|_(ns|us|ms|s)\z)");
    const Regex::Groups found = unit.find(title);
    return found.empty() ? "" : std::string(found[1]) + std::string(found[2]);
}

std::string take_unit(CsvCell& cell) {
    static const Regex with_unit(R"(\A(-?[\d.,' ]*\d(?:[eE][+-]?\d+)?) ?([^\d\s.,+-][^\s\d]*)\z)");
    const Regex::Groups found = with_unit.find(cell.text);
    if (found.empty()) return "";
    std::string unit(found[2]);
    cell.text.resize(found[1].size());
    return unit;
}

CsvNumbers::CsvNumbers(const CsvTable& table, const std::vector<const CsvRow*>& rows,
                       const std::vector<std::size_t>& columns)
    : source_(&table.source()) {
    bool has_loose_commas = false;
    for (const CsvRow* row : rows) {
        for (const std::size_t column : columns) {
            if (column >= row->size()) continue;
            if (decimal_mark_ == 0) decimal_mark_ = decimal_mark_in((*row)[column].text);
            has_loose_commas = has_loose_commas || (*row)[column].text.find(',') != std::string::npos;
        }
    }
    // Only where commas do not part the cells is a lone point likely to be anything but a decimal one.
    if (decimal_mark_ == 0 && table.separator() != ';' && !has_loose_commas) decimal_mark_ = '.';
}

std::optional<double> CsvNumbers::find_value(const CsvCell& cell) const {
    if (decimal_mark_ != 0) return parse_written_number(cell.text, decimal_mark_);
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
