#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "formats/cell_spelling.hpp"
#include "formats/csv_table.hpp"
#include "formats/series.hpp"
#include "formats/series_labels.hpp"
#include "formats/series_layout.hpp"
#include "formats/series_order.hpp"
#include "formats/table_model.hpp"
#include "results/direction.hpp"
#include "results/note_kinds.hpp"
#include "results/units.hpp"
#include "util/printable.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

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

class SeriesTable {
public:
    SeriesTable(const SourceText& source, char separator, SeriesLayout layout, std::string name)
        : source_(&source), separator_(separator), layout_(std::move(layout)), name_(std::move(name)) {}

    std::vector<HistorySeries> read(std::span<const CsvRow> rows) {
        std::vector<const CsvRow*> data = data_among(rows, layout_.titles);
        const CsvNumbers numbers(*source_, separator_, data, layout_.values);
        const std::vector<std::int64_t> times = times_of_rows(data, *source_, layout_);
        if (times.empty() && are_numbered_backwards(data, layout_)) std::ranges::reverse(data);
        // The newest may come first, and then it does among the rows of one day too.
        const bool is_reversed =
            !times.empty() && times.front() > times.back() && std::ranges::is_sorted(times, std::greater());
        for (const StatusColumn& column : layout_.statuses) {
            const auto says_so = [&](const CsvRow* row) {
                return !text_in(*row, column.place()).empty() && column.of(*row) == Status::succeeded;
            };
            if (std::ranges::any_of(data, says_so)) stating_success_.push_back(column.place());
        }
        for (std::size_t at = 0; at < data.size(); ++at)
            add_row(*data[at], numbers, {.time = times.empty() ? 0 : times[at], .row = at + 1});
        add_gaps();
        for (HistorySeries& series : all_) {
            if (is_reversed) std::ranges::reverse(series.points);
            if (times.empty() && may_title_commits(text_in(layout_.titles, layout_.commit)))
                sort_by_version(series.points);
        }
        return std::move(all_);
    }

private:
    using SeriesKey = std::tuple<std::size_t, std::string_view, std::string, std::string_view, Params>;

    // A row that is for a series, and has no value for it.
    struct Gap {
        const CsvRow* row;
        std::size_t column;
        HistoryPoint point;
        bool says_it_failed;
    };

    // Last, since only a value tells the unit of a series. Without any, an empty cell is no benchmark.
    void add_gaps() {
        for (Gap& gap : gaps_) {
            if (!gap.says_it_failed && !places_.contains(key_of(*gap.row, gap.column))) continue;
            std::string unit = unit_for(*gap.row, gap.column);
            gap.point.value = std::nan("");
            series_for(*gap.row, gap.column, unit).points.push_back(gap.point);
        }
        for (HistorySeries& series : all_) {
            if (!gaps_.empty()) std::ranges::sort(series.points, {}, &HistoryPoint::row);
        }
    }

    // Where other rows say that they succeeded, an unknown word is no success.
    [[nodiscard]] Status status_of(const CsvRow& row) const {
        Status worst = Status::succeeded;
        for (const StatusColumn& column : layout_.statuses) {
            Status status = column.of(row);
            if (status == Status::unclear)
                status = contains(stating_success_, column.place()) ? Status::failed : Status::succeeded;
            worst = std::max(worst, status);
        }
        return worst;
    }

    [[nodiscard]] SeriesKey key_of(const CsvRow& row, std::size_t column) const {
        Params params;
        for (const std::size_t at : layout_.params) params[layout_.titles[at].text] = text_in(row, at);
        return {column, text_in(row, layout_.name), runner_of(row), text_in(row, layout_.metric),
                std::move(params)};
    }

    void add_row(const CsvRow& row, const CsvNumbers& numbers, HistoryPoint point) {
        const std::size_t width = layout_.titles.empty() ? 2 : layout_.titles.size();
        if (!text_in(row, width).empty()) {
            source_->reject(row.front().written, layout_.titles.empty()
                                                     ? "this row has more than a commit and a value; add a "
                                                       "line of titles, like commit,name,value"
                                                     : "this row has a cell too many; put a name or a number "
                                                       "that holds the separator in quotes");
        }
        if (text_in(row, layout_.commit).empty() || row.size() <= layout_.values.front())
            source_->reject(row.front().written,
                            "this row lacks its commit or its value; write it like 1a2b3c4,12.5");
        point.commit = row[layout_.commit].text;
        const Status status = status_of(row);
        if (status == Status::skipped) return;
        // Beside other values, an empty cell is a series that has not begun or has ended.
        const auto is_empty = [&](std::size_t column) {
            return text_in(row, column).empty() || is_no_value(row[column].text);
        };
        const bool has_no_value = std::ranges::all_of(layout_.values, is_empty);
        for (const std::size_t column : layout_.values) {
            const bool has_failed =
                status == Status::failed || (!is_empty(column) && is_no_result(row[column].text));
            const bool is_main = !layout_.extras.empty() && !layout_.extras.contains(column);
            if (has_failed || has_no_value || (is_main && is_empty(column)))
                gaps_.push_back({&row, column, point, has_failed});
            if (!has_failed && !is_empty(column)) add_cell(row, column, numbers, point);
        }
    }

    void add_cell(const CsvRow& row, std::size_t column, const CsvNumbers& numbers, HistoryPoint point) {
        CsvCell cell = row[column];
        if (layout_.extras.contains(column)) take_error(cell);
        const std::string attached = take_unit(cell);
        const double value = numbers.value_of(cell);
        if (!std::isfinite(value)) {
            gaps_.push_back({&row, column, point, false});
            return;
        }
        std::string unit = attached.empty() ? unit_for(row, column) : attached;
        HistorySeries& series = series_for(row, column, unit);
        const auto factor = conversion(unit, series.metric.unit);
        if (!factor)
            source_->reject(cell.written,
                            fmt::format("'{}' is not the unit of the rows before it; use one throughout",
                                        shorten(printable(unit), 20)));
        point.value = value * *factor;
        series.points.push_back(point);
        if (std::string labels = labels_of(row); !labels.empty())
            series.labels[row[layout_.commit].text] = std::move(labels);
    }

    [[nodiscard]] const std::string& unit_for(const CsvRow& row, std::size_t column) const {
        const auto extra = layout_.extras.find(column);
        return text_in(row, extra != layout_.extras.end() ? extra->second : layout_.unit);
    }

    [[nodiscard]] std::string labels_of(const CsvRow& row) const {
        std::vector<std::string> labels;
        for (const std::size_t at : layout_.labels) {
            if (!text_in(row, at).empty()) labels.push_back(layout_.titles[at].text + "=" + row[at].text);
        }
        return join(labels, ", ");
    }

    [[nodiscard]] std::string runner_of(const CsvRow& row) const {
        std::string runner = text_in(row, layout_.platform);
        for (const std::size_t at : layout_.runners) {
            if (!text_in(row, at).empty()) runner += (runner.empty() ? "" : ", ") + row[at].text;
        }
        return runner;
    }

    // An empty unit is filled in from the column's title.
    HistorySeries& series_for(const CsvRow& row, std::size_t column, std::string& unit) {
        const std::string& title = text_in(layout_.titles, column);
        const auto [known, is_new] = title_units_.try_emplace(column);
        if (is_new) known->second = unit_in_title(title);
        if (unit.empty()) unit = known->second;
        const auto [place, is_first] = places_.try_emplace(key_of(row, column), all_.size());
        if (!is_first) return all_[place->second];
        const bool is_wide = layout_.values.size() > 1 && layout_.extras.empty();
        std::string name = text_in(row, layout_.name);
        std::string metric = layout_.metric != no_column ? text_in(row, layout_.metric) : "value";
        if (is_wide) (name.empty() ? name : metric) = title;
        const bool is_extra = layout_.extras.contains(column);
        if (is_extra) metric = layout_.metric != no_column ? metric + " " + title : title;
        const std::optional<Better> stated = is_extra ? std::nullopt : layout_.better.of(row);
        const Direction direction =
            stated ? Direction{*stated, false} : direction_of({unit, title, metric}, name);
        HistorySeries series{
            .id = {.subject = name.empty() ? name_ : name, .params = std::get<Params>(place->first)},
            .metric = {metric, seconds_in(unit) ? "s" : unit, direction.better},
            .platform = runner_of(row),
            .is_direction_assumed = direction.is_assumed,
            .notes = layout_.notes,
            .is_direction_stated = stated.has_value()};
        if (layout_.values.size() == 1 && !title.empty() && plain_title(title) != "value")
            series.notes.push_back(note::judged_column(title));
        return all_.emplace_back(std::move(series));
    }

    const SourceText* source_;
    char separator_;
    SeriesLayout layout_;
    std::string name_;
    std::vector<HistorySeries> all_;
    std::map<SeriesKey, std::size_t> places_;
    std::vector<Gap> gaps_;
    std::vector<std::size_t> stating_success_;  // of the columns of statuses
    std::map<std::size_t, std::string> title_units_;
};

}  // namespace

std::vector<HistorySeries> read_series_csv(const SourceText& source, const std::string& name) {
    const char separator = separator_of(source.text());
    std::vector<CsvRow> table = read_rows(source, 0, separator);
    std::span<CsvRow> rows = table;
    // The titles are the row that names the commits' column, or else the last row before the numbers.
    constexpr std::size_t most_rows_above = 10;
    const auto top = rows.first(std::min(rows.size(), most_rows_above));
    auto titles = std::ranges::find_if(top, [](const CsvRow& row) {
        return row.size() > 1 && std::ranges::any_of(row, may_title_commits, &CsvCell::text);
    });
    if (titles == top.end()) {
        const auto is_comment = [](const CsvRow& row) { return row.front().written.starts_with('#'); };
        const auto first = std::ranges::find_if(rows, [&](const CsvRow& row) {
            return !is_comment(row) && std::any_of(row.begin() + 1, row.end(), is_amount);
        });
        if (first == rows.end()) return {};
        if (first == rows.begin() || is_comment(*(first - 1)) ||
            std::ranges::count_if(*(first - 1), &CsvCell::is_filled) < 2)
            return SeriesTable(source, separator, {}, name).read(std::span(first, rows.end()));
        titles = first - 1;
    }
    rows = {titles + 1, rows.end()};
    CsvRow with_units = *titles;
    if (!rows.empty() && take_units_from(rows.front(), with_units)) rows = rows.subspan(1);
    const CellSpelling spelling(with_units);
    for (CsvRow& row : rows) spelling.simplify(row);
    SeriesLayout layout = layout_from(with_units, rows);
    return layout.values.empty() ? std::vector<HistorySeries>()
                                 : SeriesTable(source, separator, std::move(layout), name).read(rows);
}

}  // namespace regress::formats
