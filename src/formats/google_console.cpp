#include <algorithm>
#include <cmath>

#include "formats/google_rows.hpp"
#include "formats/readers.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

// Such as 1.5k, 3.2Gi/s or 12m. Older versions wrote powers of 1024 without the i, and only for bytes.
void add_shown_counter(GoogleRow& row, std::string_view name, const Regex::Groups& shown,
                       const SourceText& source) {
    const std::string_view prefix = shown[3].substr(0, 1);
    const double base = shown[3].ends_with('i') || name == "bytes_per_second" ? 1024 : 1000;
    const double power =
        prefix.empty()
            ? 0
            : static_cast<double>(std::string_view("pnum kMGTP").find(prefix == "K" ? "k" : prefix)) - 4;
    row.add_counter(name, source.number(shown[2]) * std::pow(power < 0 ? 1000 : base, power));
    if (row.cells.back().unit.empty()) row.cells.back().unit = shown[4];
}

// The counters, then the label.
void read_row_end(GoogleRow& row, std::string_view text, const std::vector<std::string>& columns,
                  const SourceText& source) {
    static const Regex counter(R"(\s*(?:([^\s=]+)=)?()" + number_pattern +
                               R"()([kKMGTP]i?|[munp])?(/s|s)?(?:\s|$))");
    for (std::size_t place = 0;; ++place) {
        const Regex::Groups shown = counter.match_start(text);
        if (shown.empty() || (shown[1].empty() && place >= columns.size())) break;
        add_shown_counter(row, shown[1].empty() ? columns[place] : shown[1], shown, source);
        text.remove_prefix(shown[0].size());
    }
    row.label = trim(text);
}

// Where the last name in the text starts. On a line of its own it may hold spaces; otherwise only in
// brackets.
std::size_t start_of_name(std::string_view text, bool has_lines) {
    if (has_lines) return text.rfind('\n') + 1;
    int depth = 0;
    std::size_t at = text.size();
    for (; at > 0 && (depth > 0 || text[at - 1] != ' '); --at)
        depth += static_cast<int>(text[at - 1] == '>') - static_cast<int>(text[at - 1] == '<');
    return at;
}

GoogleRow console_row(std::string_view name, const Regex::Groups& found, const SourceText& source) {
    if (name.empty()) source.reject_line(found[0].substr(1));
    GoogleRow row{std::string(name)};
    if (found[5] == "ERROR OCCURRED") row.error = found[6].empty() ? "no reason given" : found[6];
    if (!found[5].empty()) return row;
    row.cells = {{"wall", source.number(found[1]), std::string(found[2])},
                 {"cpu", source.number(found[3]), std::string(found[4])}};
    return row;
}

}  // namespace

void read_google_console(const SourceText& source, SuiteResults& suite) {
    static const std::string time = "(" + number_pattern + R"()\s+(ns|us|ms|s))";
    static const Regex header(R"(Benchmark\s+Time\s+CPU\s+Iterations([^\n-]*))");
    static const Regex result(R"(\s)" + time + R"(\s+)" + time +
                              R"([ \t]+\d[\d,]*|\s(ERROR OCCURRED|SKIPPED): '([^\n]*?)'(?:\s|$))");
    static const Regex cut_result(R"(\S\s+[\d.]+(?: [num]?s?(?:\s+[\d.]*(?: [num]?s?)?)?)?\s*\z)");
    const std::string_view text = source.text();
    static const Regex row_without_header(R"(^BM_\S+\s+[\d.,]+ [num]?s\s+[\d.,]+ [num]?s\s+\d)");
    if (!header.is_in(text) && !row_without_header.is_in(text)) return;
    const bool has_lines = trim(text).find('\n') != std::string_view::npos;
    std::vector<GoogleRow> rows;
    std::vector<std::string> columns;
    std::size_t from = 0;
    for (bool more = true; more;) {
        const Regex::Groups found = result.find(text, from);
        more = !found.empty();
        std::string_view between = text.substr(from, more ? start_of(found[0], text) - from : text.size());
        between = between.substr(0, between.find_last_not_of(" \t\n") + 1);
        const std::size_t name = more ? start_of_name(between, has_lines) : between.size();
        if (!rows.empty() && !rows.back().cells.empty())
            read_row_end(rows.back(), between.substr(0, std::min(name, between.find('\n'))), columns, source);
        if (const Regex::Groups titles = header.find(between); !titles.empty()) {
            columns = split(trim(titles[1]), ' ');
            std::erase_if(columns, [](const std::string& title) {
                return title.empty() || title == "UserCounters...";
            });
        }
        if (!more) break;
        rows.push_back(console_row(trim(between.substr(name)), found, source));
        from = end_of(found[0], text) - (found[0].ends_with('\n') ? 1 : 0);
    }
    const std::string_view last = source.unfinished_line();
    if (start_of(last, text) >= from && cut_result.is_in(last)) source.reject_line(last);
    add_named_rows(std::move(rows), suite);
    read_google_context(text, suite);
}

}  // namespace regress::formats
