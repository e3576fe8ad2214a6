#include "formats/table_start.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "formats/table_model.hpp"
#include "results/units.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

// Not "4 warnings", as a sentence in a log may have it.
bool is_measurement(CsvCell cell) {
    const std::string unit = take_unit(cell);
    return parse_written_number(cell.text) &&
           (unit.empty() || conversion(unit, "s") || conversion(unit, "B"));
}

// The separator, if the line has no numbers and the row under it has some, in as many cells.
std::optional<char> separator_of_titles(std::string_view line, std::string_view below) {
    if (line.starts_with('#')) return std::nullopt;
    for (const char separator : {'\t', ';', ','}) {
        std::string_view above = line;
        CsvRow titles;
        take_row(above, separator, titles);
        if (titles.size() < 2 || std::ranges::any_of(titles, is_amount) ||
            std::none_of(titles.begin() + 1, titles.end(), std::mem_fn(&CsvCell::is_filled)))
            continue;
        std::string_view rows = below;
        CsvRow row;
        take_row(rows, separator, row);
        if (take_units_from(row, titles)) take_row(rows, separator, row);
        if (row.size() == titles.size() && std::any_of(row.begin() + 1, row.end(), is_measurement))
            return separator;
    }
    return std::nullopt;
}

}  // namespace

std::optional<TableStart> find_table(std::string_view text) {
    static const Regex titles(R"((?i)^(?:[^\n]*?([,;\t]))?? *"? *)" + std::string(name_title) +
                              R"( *"? *(?:([,;\t])|$))");
    static const Regex first_row(
        R"(^(?:"[^"\n]+"|[^,;\t\n"]+|[^;\t\n"]+) *([,;\t]) *"?(?:-?\d[\d.,' ]*(?:[eE][+-]?\d+)?|(?i:nan|inf))(?: ?[^\s\d,;]{0,2}[sB])?"? *(?:[,;\t][^\n]*)?$)");
    // Only a few lines may stand above the table, or any log would pass for one.
    constexpr int most_lines_above = 8;
    constexpr std::size_t longest_titles = 100'000;
    std::size_t from = 0;
    for (int lines = 0; lines < most_lines_above && from < text.size(); ++lines) {
        const std::string_view line = text.substr(from, text.find('\n', from) - from);
        const std::string_view rest = text.substr(from + line.size());
        const Regex::Groups named = titles.match_start(line);
        const bool is_row = first_row.is_in(line);
        if (!named.empty() && !is_row && !(named[1].empty() && named[2].empty()))
            return TableStart{from, named[named[2].empty() ? 1 : 2].front(), true};
        if (!is_row && line.size() < longest_titles) {
            const std::string_view below =
                rest.substr(std::min(rest.find_first_not_of('\n'), rest.size()), longest_titles);
            if (const auto separator = separator_of_titles(line, below))
                return TableStart{from, *separator, true};
        }
        // Under other lines, it takes two rows to make a table.
        const bool is_alone =
            !trim(text.substr(0, from)).empty() && first_row.match_start(trim(rest)).empty();
        if (is_row && !is_alone) {
            const std::size_t other =
                line.find_first_of(";\t", line.starts_with('"') ? line.find('"', 1) : 0);
            return TableStart{from, other != std::string_view::npos ? line[other] : ',', false};
        }
        from += line.size() + 1;
    }
    return std::nullopt;
}

}  // namespace regress::formats
