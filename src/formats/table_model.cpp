#include "formats/table_model.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "results/direction.hpp"
#include "results/units.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

const Regex& title_of_names() {
    static const Regex title(R"((?i)\A)" + std::string(name_title) + R"(\z)");
    return title;
}

enum class Content : std::uint8_t { nothing, text, no_results, whole_numbers, numbers };

// Not by its first cell alone, which may be the one that is wrong.
Content content_of(std::span<const CsvRow> rows, std::size_t column) {
    constexpr std::size_t enough_cells = 50;
    std::size_t filled = 0;
    std::size_t amounts = 0;
    bool are_whole = true;
    bool lacks_results = false;
    for (auto row = rows.begin(); row != rows.end() && filled < enough_cells; ++row) {
        if (text_in(*row, column).empty()) continue;
        if (is_no_result(text_in(*row, column))) {
            lacks_results = true;
            continue;
        }
        ++filled;
        amounts += is_amount((*row)[column]) ? 1 : 0;
        are_whole = are_whole && text_in(*row, column).find_first_not_of("-0123456789") == std::string::npos;
    }
    if (filled == 0) return lacks_results ? Content::no_results : Content::nothing;
    if (2 * amounts < filled) return Content::text;
    return are_whole ? Content::whole_numbers : Content::numbers;
}

// Not "4 warnings", as a sentence in a log may have it.
bool is_measurement(CsvCell cell) {
    if (is_no_result(cell.text)) return true;
    take_error(cell);
    const std::string unit = take_unit(cell);
    return parse_written_number(cell.text) && (unit.empty() || unit == "%" || unit.ends_with("/s") ||
                                               conversion(unit, "s") || conversion(unit, "B"));
}

// A name may hold a comma, and within quotes any separator.
char separator_of_row(std::string_view line) {
    const std::size_t other = line.find_first_of(";\t", line.starts_with('"') ? line.find('"', 1) : 0);
    return other != std::string_view::npos ? line[other] : ',';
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

std::optional<ColumnRole> role_by_title(const std::string& title) {
    static const std::array<std::pair<Regex, ColumnRole>, 7> roles{{
        {title_of_names(), ColumnRole::name},
        {Regex(R"((?i)\Aunits?\z)"), ColumnRole::unit},
        {Regex(
             R"((?i)\A(?:|#|id|index|seed|status|notes?|comments?|author|subject|message|host(?:name)?|url)"
             R"(|(?:run|rep|repeat|repetition|trial|round|sample|iter|iteration|attempt)s?(?:[ _]?(?:id|no|number))?)"
             R"(|(?:\w+[ _])?(?:date|datetime|timestamp|commit|sha|hash|revision)(?:[ _]?id)?)\z)"),
         ColumnRole::context},
        {Regex(
             R"((?i)(?:\A|[^a-z])(?:min|max|std|stdd?ev|sd|sem|err|error|variance|ci|p\d\d+)(?:\z|[^a-z]))"),
         ColumnRole::statistic},
        {Regex(R"((?i)\A(?:value|result|score|median)\b)"), ColumnRole::value},
        {Regex(R"((?i)\A(?:time|mean|duration|latency|seconds)(?:\b|_))"), ColumnRole::time},
        {Regex(
             R"((?i)\A(?:param.*|[mnk]|(?:(?:n|num|input|batch|block|problem|array|data)[ _]?)?)"
             R"((?:size|len|length|threads?|workers|procs|cores|cpus|gpus|nodes|batch|elements|items|rows|cols|dims?|depth|level|concurrency)|(?:n|num)_?[cg]pu|[cg]pu_(?:count|cores|id))\z)"),
         ColumnRole::parameter},
    }};
    for (const auto& [pattern, role] : roles) {
        if (pattern.is_in(title)) return role;
    }
    const bool is_measured = !unit_in_title(title).empty() || !direction_of({title}).is_assumed;
    return is_measured ? std::optional(ColumnRole::measure) : std::nullopt;
}

bool tells_rows_apart(std::size_t column, const std::vector<ColumnRole>& roles,
                      std::span<const CsvRow> rows) {
    std::vector<std::size_t> key;
    for (std::size_t at = 0; at < roles.size(); ++at) {
        if (roles[at] == ColumnRole::name || roles[at] == ColumnRole::parameter) key.push_back(at);
    }
    VaryingColumns varying(key, {column});
    for (const CsvRow& row : rows) varying.add(row);
    return !varying.found().empty();
}

namespace {

// Tables put what identifies a row before its values. So whole numbers there are parameters, if a later
// title says what the result is, or if the rows cannot be told apart without them.
void mark_leading_parameters(std::vector<ColumnRole>& roles, const std::vector<Content>& contents,
                             std::span<const CsvRow> rows) {
    for (std::size_t at = 0; at < roles.size(); ++at) {
        if (!is_value(roles[at])) continue;
        if (roles[at] != ColumnRole::unknown || contents[at] != Content::whole_numbers ||
            at + 1 == roles.size())
            break;
        const ColumnRole likeliest_after = std::ranges::min(std::span(roles).subspan(at + 1));
        if (likeliest_after > ColumnRole::unknown) break;
        if (likeliest_after == ColumnRole::unknown && !tells_rows_apart(at, roles, rows)) break;
        roles[at] = ColumnRole::parameter;
    }
}

}  // namespace

std::vector<ColumnRole> roles_of_columns(const CsvRow& titles, std::span<const CsvRow> rows) {
    std::vector<ColumnRole> roles;
    std::vector<Content> contents;
    for (std::size_t at = 0; at < titles.size(); ++at) {
        ColumnRole role = role_by_title(titles[at].text).value_or(ColumnRole::unknown);
        const Content content = contents.emplace_back(content_of(rows, at));
        // Words such as "none" stand for results only where the title promises those.
        if (role == ColumnRole::unknown && content == Content::no_results) role = ColumnRole::parameter;
        // A column that is called the value stays one, so that a wrong cell in it is an error.
        if (is_value(role) && role != ColumnRole::value && content <= Content::text)
            role = role == ColumnRole::time || content == Content::nothing ? ColumnRole::context
                                                                           : ColumnRole::parameter;
        roles.push_back(role);
    }
    mark_leading_parameters(roles, contents, rows);
    // With nothing else to judge, a title such as "size" or "p99" is the value.
    for (std::size_t at = roles.size(); at-- > 0 && std::ranges::none_of(roles, is_value);) {
        if (roles[at] == ColumnRole::parameter && contents[at] > Content::no_results)
            roles[at] = ColumnRole::unknown;
    }
    return roles;
}

std::size_t name_column(const std::vector<ColumnRole>& roles, std::span<const CsvRow> rows) {
    if (const auto titled = std::ranges::find(roles, ColumnRole::name); titled != roles.end())
        return titled - roles.begin();
    for (std::size_t at = 0; at < roles.size(); ++at) {
        if (roles[at] == ColumnRole::parameter && content_of(rows, at) == Content::text) return at;
    }
    const bool is_text = content_of(rows, 0) == Content::text;
    return roles.front() == ColumnRole::parameter || (is_text && roles.front() == ColumnRole::context)
               ? 0
               : no_column;
}

bool holds_numbers(std::span<const CsvRow> rows, std::size_t column) {
    return content_of(rows, column) > Content::no_results;
}

bool take_units_from(const CsvRow& row, CsvRow& titles) {
    static const Regex unit(R"(\A[(\[]? *([^\s\d()\[\]]+) *[)\]]?\z)");
    static const Regex no_unit(R"((?i)\A(?:-?|units?)\z)");
    if (!no_unit.is_in(row.front().text) || row.size() > titles.size()) return false;
    const auto may_be_unit = [](const CsvCell& cell) {
        return cell.text.empty() || (unit.is_in(cell.text) && !is_amount(cell));
    };

    if (!std::ranges::all_of(row, may_be_unit) ||
        !no_unit.is_in(text_in(row, column_like(titles, title_of_names()))))
        return false;
    for (std::size_t at = 0; at < row.size(); ++at) {
        if (!no_unit.is_in(row[at].text) && unit_in_title(titles[at].text).empty())
            titles[at].text.append(" (").append(unit.find(row[at].text)[1]).append(")");
    }
    return true;
}

std::string cells_under(const std::vector<std::size_t>& key, const CsvRow& row) {
    std::string cells;
    for (const std::size_t at : key) cells.append(text_in(row, at)).push_back('\n');
    return cells;
}

void VaryingColumns::add(const CsvRow& row) {
    if (watched_.empty()) return;
    const auto [first, is_new] = first_cells_.try_emplace(cells_under(key_, row));
    for (std::size_t i = 0; i < watched_.size(); ++i) {
        if (is_new) first->second.push_back(text_in(row, watched_[i]));
        if (first->second[i] != text_in(row, watched_[i])) varies_[i] = true;
    }
}

std::vector<std::size_t> VaryingColumns::found() const {
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; i < watched_.size(); ++i) {
        if (varies_[i]) columns.push_back(watched_[i]);
    }
    return columns;
}

std::optional<TableStart> find_table(std::string_view text) {
    static const Regex titles(R"((?i)^(?:[^\n]*?([,;\t]))?? *"? *)" + std::string(name_title) +
                              R"( *"? *(?:([,;\t])|$))");
    static const Regex first_row(
        R"(^(?:"[^"\n]+"|[^,;\t\n"]+|[^;\t\n"]+) *([,;\t]) *"?(?:-?\d[\d.,' ]*(?:[eE][+-]?\d+)?|(?i:nan|inf))(?: ?[^\s\d,;]{0,2}[sB])?"? *(?:[,;\t][^\n]*)?$)");
    static const Regex failed_row(
        R"(^[^,;\t\n]+[,;\t] *(?:N/?A|OOM|FAILED|TIMEOUT) *(?:[,;\t] *(?:\S{0,2}[sB])?)?$)");
    // Only a few lines may stand above the table, or any log would pass for one.
    constexpr int most_lines_above = 8;
    constexpr std::size_t longest_titles = 100'000;
    std::size_t from = 0;
    for (int lines = 0; lines < most_lines_above && from < text.size(); ++lines) {
        const std::string_view line = text.substr(from, text.find('\n', from) - from);
        const std::string_view rest = text.substr(from + line.size());
        const Regex::Groups named = titles.match_start(line);
        const bool is_row = first_row.is_in(line) || (named.empty() && failed_row.is_in(line));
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
        if (is_row && !is_alone) return TableStart{from, separator_of_row(line), false};
        from += line.size() + 1;
    }
    return std::nullopt;
}

}  // namespace regress::formats
