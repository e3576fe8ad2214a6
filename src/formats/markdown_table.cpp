// The tables of results in a Markdown document.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "formats/readers.hpp"
#include "formats/result_table.hpp"
#include "results/file_names.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

// Without emphasis, and with the bars that were escaped.
std::string plain_markdown(std::string text) {
    static const Regex marks(R"(\*\*|`|\A__|__\z)");
    static const Regex escaped(R"(\\([|*_]))");
    marks.replace_all(text, "");
    escaped.replace_all(text, R"(\1)");
    return std::string(trim(text));
}

CsvRow markdown_cells(std::string_view line) {
    line = trim(line);
    CsvRow row;
    std::size_t start = line.starts_with('|') ? 1 : 0;
    for (std::size_t at = start; at <= line.size(); ++at) {
        if (at < line.size() && (line[at] != '|' || line[at - 1] == '\\')) continue;
        const std::string_view cell = line.substr(start, at - start);
        if (at < line.size() || !cell.empty()) row.push_back({plain_markdown(std::string(cell)), cell});
        start = at + 1;
    }
    return row;
}

// The rows from the start of the text on, up to the first line that is none.
std::vector<CsvRow> markdown_rows(std::string_view text, std::string_view titles, const SourceText& source) {
    const std::size_t width = markdown_cells(titles).size();
    std::vector<CsvRow> rows;
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        if (line.find('|') == std::string_view::npos) break;
        CsvRow row = markdown_cells(line);
        const bool is_cut = row.size() < width || (trim(titles).ends_with('|') && !trim(line).ends_with('|'));
        if (is_cut && line.data() == source.unfinished_line().data()) source.reject_line(line);
        // A row with only its first cell is a heading within the table.
        if (std::ranges::count_if(row, &CsvCell::is_filled) > (row.size() < width ? 1 : 0))
            rows.push_back(std::move(row));
    }
    return rows;
}

// A line of its own above a table that is bold or ends in a colon. One that counts runs tells nothing apart.
std::string caption_in(std::string_view text_above) {
    static const Regex caption(
        R"((?:\A|\n)(?:\*\*([^\n|]+?):?\*\*:?|([^\n|#]{1,80}):|[^\n]*<summary>([^\n]+)</summary>)\s*\z)");
    const Regex::Groups found = caption.find(text_above);
    if (found.empty()) return "";
    return plain_markdown(without_run_number(fmt::format("{}{}{}", found[1], found[2], found[3])));
}

// Rows of one name are the same benchmark only under the same heading, caption and titles.
class MarkdownScopes {
public:
    std::string of(std::string_view text_above, const CsvRow& titles) {
        static const Regex heading(R"(^ {0,3}#+ +([^\n]+))");
        for (const Regex::Groups& found : heading.find_all(text_above))
            heading_ = plain_markdown(std::string(found[1]));
        const std::string caption = caption_in(text_above);
        const std::string label = heading_ + (heading_.empty() || caption.empty() ? "" : ", ") + caption;
        std::string all;
        for (const CsvCell& title : titles) all += title.text + '\n';
        std::map<std::string, std::size_t>& numbers = numbers_[label];
        const std::size_t number = numbers.try_emplace(all, numbers.size() + 1).first->second;
        return number == 1 ? label : std::string(trim(fmt::format("{} #{}", label, number)));
    }

private:
    std::string heading_;
    std::map<std::string, std::map<std::string, std::size_t>> numbers_;
};

}  // namespace

void read_markdown_tables(const SourceText& source, SuiteResults& suite) {
    static const Regex head(R"(^([^\n|]*\|[^\n]*)\n[ \t]*\|? *:?-+:? *(?:[|+] *:?-+:? *)+\|?[ \t]*\n)");
    const std::string_view text = source.text();
    MarkdownScopes scopes;
    SuiteResults all;
    bool judges_any = false;
    std::size_t from = 0;
    for (const Regex::Groups& found : head.find_all(text)) {
        const std::size_t start = start_of(found[0], text);
        Table table = table_of(source, markdown_cells(found[1]),
                               markdown_rows(text.substr(end_of(found[0], text)), found[1], source));
        if (table.titles.empty()) continue;
        table.scope = scopes.of(text.substr(from, start - from), table.titles);
        from = start;
        std::optional<TableModel> model = known_model(table.titles);
        // The other known layouts are those of CSV files, and a table with some of their titles is not one.
        if (!model || model->harness != "benchmarkdotnet")
            model = inferred_model(table.titles, table.first_rows);
        if (!looks_like_results(table, *model)) continue;
        judges_any = judges_any || model->judges_any();
        SuiteResults own;
        own.harness = suite.harness;
        read_table(table, std::move(*model), own);
        all.merge(std::move(own));
    }
    if (judges_any) all.ambiguity.clear();
    if (!all.benchmarks().empty()) suite = std::move(all);
}

}  // namespace regress::formats
