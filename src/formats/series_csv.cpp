#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <span>

#include "formats/csv_table.hpp"
#include "formats/series.hpp"
#include "results/units.hpp"
#include "util/printable.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

constexpr std::size_t absent = std::string::npos;

struct SeriesLayout {
    std::size_t commit = 0;
    std::size_t date = absent;
    std::size_t name = absent;
    std::size_t unit = absent;
    std::size_t platform = absent;
    std::size_t metric = absent;
    std::vector<std::size_t> values{1};
    CsvRow titles;
};

const Regex& commit_title() {
    static const Regex title(
        R"((?i)\A(?:git[ _]?)?(?:commit|sha|hash|rev|revision|changeset|version|build)(?:[ _]?(?:id|sha|hash))?\z)");
    return title;
}

bool is_amount(CsvCell cell) {
    take_unit(cell);
    return parse_written_number(cell.text).has_value();
}

// The separator is the first that parts a row into two cells or more; a comma may also be a decimal mark.
char separator_of(std::string_view text) {
    static const Regex quoted_or_mark(R"("[^"]*"|([;\t]))");
    constexpr std::size_t enough_bytes = 4096;
    text = text.substr(0, enough_bytes);
    const auto lines = static_cast<std::size_t>(std::ranges::count(text, '\n'));
    std::map<char, std::size_t> counts;
    for (const Regex::Groups& found : quoted_or_mark.find_all(text)) {
        if (!found[1].empty()) ++counts[found[1].front()];
    }
    for (const auto& [mark, count] : counts) {
        if (2 * count >= lines) return mark;
    }
    return text.find(',') == std::string_view::npos ? ' ' : ',';
}

SeriesLayout layout_from(const CsvRow& titles, std::span<const CsvRow> rows) {
    static const Regex date(R"((?i)\A(?:\w+[ _])?(?:date|datetime|timestamp)\z)");
    static const Regex name(R"((?i)\A(?:name|benchmark|bench|test|case|series)(?:[ _]?name)?\z)");
    static const Regex main_value(R"((?i)\A(?:value|result|score|median)\b)");
    SeriesLayout layout{column_like(titles, commit_title()),
                        column_like(titles, date),
                        column_like(titles, name),
                        column_like(titles, Regex(R"((?i)\Aunits?\z)")),
                        column_like(titles, Regex(R"((?i)\A(?:platform|machine)\z)")),
                        column_like(titles, Regex(R"((?i)\Ametric\z)")),
                        {column_like(titles, main_value)},
                        titles};
    if (layout.commit == absent) layout.commit = layout.date != absent ? layout.date : 0;
    if (layout.values.front() != absent) return layout;
    layout.values.clear();
    for (std::size_t at = 0; at < titles.size(); ++at) {
        // Not by its first cell alone, which may be the one that is wrong, or an id of digits only.
        constexpr std::size_t enough_cells = 20;
        std::size_t filled = 0;
        std::size_t amounts = 0;
        for (auto row = rows.begin(); row != rows.end() && filled < enough_cells; ++row) {
            if (at >= row->size() || (*row)[at].text.empty()) continue;
            ++filled;
            amounts += is_amount((*row)[at]) ? 1 : 0;
        }
        const bool has_a_role =
            at == layout.commit || at == layout.date || at == layout.name || titles[at].text.empty();
        if (!has_a_role && amounts > 0 && 2 * amounts >= filled) layout.values.push_back(at);
    }
    return layout;
}

// A year-first date with an optional time, or seconds since 1970. Other spellings are ambiguous.
std::optional<std::int64_t> moment_in(const std::string& text) {
    static const Regex iso(
        R"(\A(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ](\d\d?):(\d\d)(?::(\d\d)[.\d]*)? ?(?:Z|([+-]\d\d):?(\d\d)?)?)?\z)");
    const Regex::Groups found = iso.find(text);
    if (found.empty()) {
        const auto seconds = parse_number(text);
        return seconds && std::abs(*seconds) < 1e18 ? std::optional(static_cast<std::int64_t>(*seconds))
                                                    : std::nullopt;
    }
    const auto part = [&](std::size_t group) {
        return static_cast<int>(parse_number(found[group]).value_or(0));
    };
    const std::chrono::sys_days day = std::chrono::year(part(1)) / part(2) / part(3);
    const int offset = 60 * part(7) + (found[7].starts_with('-') ? -part(8) : part(8));
    return std::chrono::seconds(day.time_since_epoch()).count() +
           std::int64_t{60} * (60 * part(4) + part(5) - offset) + part(6);
}

class SeriesTable {
public:
    SeriesTable(const CsvTable& table, SeriesLayout layout, std::string name)
        : table_(&table), layout_(std::move(layout)), name_(std::move(name)) {}

    std::vector<HistorySeries> read(std::span<const CsvRow> rows) {
        std::vector<const CsvRow*> data;
        for (const CsvRow& row : rows) {
            if (!is_passed_over(row)) data.push_back(&row);
        }
        const CsvNumbers numbers(*table_, data, layout_.values);
        for (const CsvRow* row : data) add_row(*row, numbers);
        if (!has_dates_) {
            for (HistorySeries& series : all_)
                std::ranges::for_each(series.points, [](HistoryPoint& point) { point.time = 0; });
        }
        return std::move(all_);
    }

private:
    [[nodiscard]] bool is_passed_over(const CsvRow& row) const {
        const std::string& first = row.front().text;
        return row.front().written.starts_with('#') || first == "```" || first == "Total" ||
               std::ranges::equal(row, layout_.titles, {}, &CsvCell::text, &CsvCell::text);
    }

    static const std::string& text_in(const CsvRow& row, std::size_t column) {
        static const std::string nothing;
        return column < row.size() ? row[column].text : nothing;
    }

    void add_row(const CsvRow& row, const CsvNumbers& numbers) {
        const SourceText& source = table_->source();
        const std::size_t width = layout_.titles.empty() ? 2 : layout_.titles.size();
        if (!text_in(row, width).empty()) {
            source.reject(row.front().written, layout_.titles.empty()
                                                   ? "this row has more than a commit and a value; add a "
                                                     "line of titles, like commit,name,value"
                                                   : "this row has a cell too many; put a name or a number "
                                                     "that holds the separator in quotes");
        }
        if (text_in(row, layout_.commit).empty() || row.size() <= layout_.values.front())
            source.reject(row.front().written,
                          "this row lacks its commit or its value; write it like 1a2b3c4,12.5");
        const auto time = has_dates_ ? moment_in(text_in(row, layout_.date)) : std::nullopt;
        has_dates_ = time.has_value();
        for (const std::size_t column : layout_.values) {
            if (text_in(row, column).empty()) continue;
            CsvCell cell = row[column];
            const std::string attached =
                std::isdigit(static_cast<unsigned char>(cell.text.back())) != 0 ? "" : take_unit(cell);
            const double value = numbers.value_of(cell);
            if (!std::isfinite(value)) continue;
            std::string unit = attached.empty() ? text_in(row, layout_.unit) : attached;
            HistorySeries& series = series_for(row, column, unit);
            const auto factor = conversion(unit, series.metric.unit);
            if (!factor)
                source.reject(cell.written,
                              fmt::format("'{}' is not the unit of the rows before it; use one throughout",
                                          shorten(printable(unit), 20)));
            series.points.push_back({row[layout_.commit].text, value * *factor, time.value_or(0)});
        }
    }

    // An empty unit is filled in from the column's title.
    HistorySeries& series_for(const CsvRow& row, std::size_t column, std::string& unit) {
        const std::string& title = text_in(layout_.titles, column);
        const auto [known, is_new] = title_units_.try_emplace(column);
        if (is_new) known->second = unit_in_title(title);
        if (unit.empty()) unit = known->second;
        const auto [place, is_first] =
            places_.try_emplace({column, text_in(row, layout_.name), text_in(row, layout_.platform),
                                 text_in(row, layout_.metric)},
                                all_.size());
        if (!is_first) return all_[place->second];
        const bool is_wide = layout_.values.size() > 1;
        std::string name = text_in(row, layout_.name);
        std::string metric = layout_.metric != absent ? text_in(row, layout_.metric) : "value";
        if (is_wide) (name.empty() ? name : metric) = title;
        return all_.emplace_back(
            HistorySeries{{name.empty() ? name_ : name},
                          {metric, seconds_in(unit) ? "s" : unit, better_for(unit.empty() ? title : unit)},
                          text_in(row, layout_.platform)});
    }

    const CsvTable* table_;
    SeriesLayout layout_;
    std::string name_;
    std::vector<HistorySeries> all_;
    std::map<std::tuple<std::size_t, std::string_view, std::string_view, std::string_view>, std::size_t>
        places_;
    std::map<std::size_t, std::string> title_units_;
    bool has_dates_ = layout_.date != absent;
};

}  // namespace

std::vector<HistorySeries> read_series_csv(const SourceText& source, const std::string& name) {
    const CsvTable table(source, 0, separator_of(source.text()));
    std::span<const CsvRow> rows = table.rows();
    // The titles are the row that names the commits' column, or else the last row before the numbers.
    constexpr std::size_t most_rows_above = 10;
    const auto top = rows.first(std::min(rows.size(), most_rows_above));
    auto titles = std::ranges::find_if(
        top, [](const CsvRow& row) { return row.size() > 1 && column_like(row, commit_title()) != absent; });
    if (titles == top.end()) {
        const auto is_comment = [](const CsvRow& row) { return row.front().written.starts_with('#'); };
        const auto first = std::ranges::find_if(rows, [&](const CsvRow& row) {
            return !is_comment(row) && std::any_of(row.begin() + 1, row.end(), is_amount);
        });
        if (first == rows.end()) return {};
        const auto is_filled = [](const CsvCell& cell) { return !cell.text.empty(); };
        if (first == rows.begin() || is_comment(*(first - 1)) ||
            std::ranges::count_if(*(first - 1), is_filled) < 2)
            return SeriesTable(table, {}, name).read({first, rows.end()});
        titles = first - 1;
    }
    rows = {titles + 1, rows.end()};
    SeriesLayout layout = layout_from(*titles, rows);
    return layout.values.empty() ? std::vector<HistorySeries>()
                                 : SeriesTable(table, std::move(layout), name).read(rows);
}

}  // namespace regress::formats
