#include "formats/series_layout.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "formats/dates.hpp"
#include "formats/series_labels.hpp"
#include "formats/table_model.hpp"
#include "results/direction.hpp"
#include "results/note_kinds.hpp"
#include "results/units.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

// A column called "time" may hold either dates or results.
std::size_t date_column(const CsvRow& titles, std::span<const CsvRow> rows) {
    static const Regex date(R"((?i)\A(?:\w+[ _])?(?:date|datetime|timestamp)\z)");
    if (const std::size_t titled = column_like(titles, date); titled != no_column || rows.empty())
        return titled;
    for (std::size_t at = 0; at < titles.size(); ++at) {
        const std::string& text = text_in(rows.front(), at);
        if (is_a_date(text) && !parse_written_number(text) && !may_title_commits(titles[at].text)) return at;
    }
    return no_column;
}

// A column parts the series if it differs between the rows of one commit. The branch does if it differs at
// all.
std::vector<std::size_t> params_of(const SeriesLayout& layout, const std::vector<std::size_t>& candidates,
                                   std::span<const CsvRow> rows) {
    static const Regex branch_title(R"((?i)\A(?:git[ _]?)?(?:branch|ref)(?:[ _]?name)?\z)");
    VaryingColumns within_commits({layout.commit, layout.name, layout.platform, layout.metric}, candidates);
    const std::size_t branch = column_like(layout.titles, branch_title);
    VaryingColumns anywhere({}, branch != no_column ? std::vector{branch} : std::vector<std::size_t>());
    for (const CsvRow& row : rows) {
        if (is_no_data(row, layout.titles)) continue;
        within_commits.add(row);
        anywhere.add(row);
    }
    std::vector<std::size_t> params = within_commits.found();
    if (!anywhere.found().empty() && !contains(params, branch)) params.push_back(branch);
    return params;
}

// The columns that say which series a row is of.
std::vector<std::size_t> key_columns(const SeriesLayout& layout) {
    std::vector<std::size_t> key{layout.name, layout.platform, layout.metric, layout.unit};
    append(key, layout.params);
    append(key, layout.runners);
    return key;
}

bool is_unclaimed(const SeriesLayout& layout, std::size_t column) {
    return column != layout.commit && column != layout.date && !contains(key_columns(layout), column) &&
           !contains(layout.statuses, column, &StatusColumn::place);
}

void add_runners(SeriesLayout& layout, DataRows data) {
    for (std::size_t at = 0; at < layout.titles.size(); ++at) {
        if (!is_unclaimed(layout, at) || !names_runners(layout.titles, data, at)) continue;
        if (has_passing_values(data, at, layout.commit)) {
            layout.notes.push_back(note::passing_runners(layout.titles[at].text));
        } else {
            layout.runners.push_back(at);
        }
    }
}

// Benchmarks or runners may take turns from commit to commit, under any title.
void add_labels(SeriesLayout& layout, const std::vector<ColumnRole>& roles, DataRows data) {
    for (std::size_t at = 0; at < layout.titles.size(); ++at) {
        if (is_value(roles[at]) || !is_unclaimed(layout, at)) continue;
        const auto value = std::ranges::find_if(
            layout.values, [&](std::size_t each) { return each != at && is_value(roles[each]); });
        if (value == layout.values.end()) continue;
        if (parts_levels(data, at, *value, key_columns(layout))) {
            layout.params.push_back(at);
            std::erase(layout.values, at);
            layout.notes.push_back(note::parted_by_column(layout.titles[at].text));
        } else if (roles[at] == ColumnRole::parameter && !contains(layout.values, at) &&
                   !has_passing_values(data, at, layout.commit)) {
            layout.labels.push_back(at);
        }
    }
}

// Some columns only say how a run ended, or what our own CSV made of it. Gives the first kind.
std::vector<StatusColumn> take_remarks(const CsvRow& titles, std::span<const CsvRow> rows, bool may_be_ours,
                                       std::vector<ColumnRole>& roles) {
    constexpr std::array<std::string_view, 4> ours{"better", "change_ratio", "bisect", "change_kind"};
    std::vector<StatusColumn> statuses;
    for (std::size_t at = 0; at < titles.size(); ++at) {
        const std::optional<StatusColumn> status = StatusColumn::at(at, titles, rows);
        if (status) statuses.push_back(*status);
        if (status || (may_be_ours && contains(ours, plain_title(titles[at].text))))
            roles[at] = ColumnRole::context;
    }
    return statuses;
}

// Numbers under an unknown title, such as Python's 3.11 and 3.12, or shares such as a hit rate.
void add_swept_numbers(SeriesLayout& layout, std::vector<ColumnRole>& roles, DataRows data) {
    for (std::size_t at = 0; at < roles.size(); ++at) {
        const bool may_be_set = roles[at] == ColumnRole::unknown ||
                                (roles[at] == ColumnRole::measure && names_a_merit(layout.titles[at].text));
        if (!may_be_set || !is_unclaimed(layout, at) || std::ranges::count_if(roles, is_value) < 2 ||
            !is_swept_in_each_commit(data, at, layout.commit, key_columns(layout)))
            continue;
        layout.params.push_back(at);
        roles[at] = ColumnRole::parameter;
    }
}

// Beside a measurement, they only keep the books.
void drop_serial_numbers(SeriesLayout& layout, const std::vector<ColumnRole>& roles, DataRows data) {
    if (std::ranges::none_of(layout.values, [&](std::size_t at) { return roles[at] < ColumnRole::unknown; }))
        return;
    for (const std::size_t at : std::exchange(layout.values, {})) {
        if (!role_by_title(layout.titles[at].text) && counts_up(data, at, layout.commit)) {
            layout.notes.push_back(note::column_left_out(layout.titles[at].text));
        } else {
            layout.values.push_back(at);
        }
    }
}

// A history without its times would pass for one in which nothing got slower. So they count as values, and
// are refused.
void mind_unread_times(SeriesLayout& layout, const TableModel& model) {
    for (const std::size_t at : model.unread) {
        if (!is_unclaimed(layout, at)) continue;
        if (at != model.lost_time) {
            layout.notes.push_back(note::not_numbers("'" + layout.titles[at].text + "'"));
        } else {
            layout.values.push_back(at);
        }
    }
}

// A serial number never falls, and a setting changes once.
bool rises_and_falls(DataRows data, std::size_t column) {
    std::vector<double> numbers;
    for (const CsvRow* row : data) {
        if (const auto number = parse_written_number(text_in(*row, column))) numbers.push_back(*number);
    }
    return !std::ranges::is_sorted(numbers) && !std::ranges::is_sorted(numbers, std::greater());
}

// Beside the column that is called the value, other measurements count too, but not their spreads.
void keep_measurements(SeriesLayout& layout, std::size_t main, const TableModel& model, DataRows data) {
    for (const std::size_t at : std::exchange(layout.values, {main})) {
        if (at == main) continue;
        const auto known = std::ranges::find(model.values, at, &ValueColumn::place);
        const bool is_listed = known != model.values.end();
        const bool is_unknown = contains(model.unknown, at);
        if (is_listed && (known->judged == Judged::always || (is_unknown && rises_and_falls(data, at)))) {
            layout.values.push_back(at);
            layout.extras[at] = known->unit_place;
        } else if (is_unknown || !is_listed) {
            const auto differs = [&](const CsvRow* row) {
                return text_in(*row, at) != text_in(*data.front(), at);
            };
            if (std::ranges::any_of(data, differs))
                layout.notes.push_back(note::column_left_out(layout.titles[at].text));
        }
    }
}

}  // namespace

bool is_a_date(const std::string& text) {
    return moment_in(text, DateOrder::month_first) || moment_in(text, DateOrder::day_first);
}

std::vector<const CsvRow*> data_among(std::span<const CsvRow> rows, const CsvRow& titles) {
    std::vector<const CsvRow*> data;
    for (const CsvRow& row : rows) {
        if (!is_no_data(row, titles) && !is_total(row)) data.push_back(&row);
    }
    return data;
}

SeriesLayout layout_from(const CsvRow& titles, std::span<const CsvRow> rows) {
    const std::vector<const CsvRow*> data = data_among(rows, titles);
    std::vector<ColumnRole> roles = roles_of_columns(titles, rows);
    const DirectionColumn better(titles, rows);
    std::vector<StatusColumn> statuses = take_remarks(titles, rows, better.place() != no_column, roles);
    if (better.place() != no_column) roles[better.place()] = ColumnRole::context;
    const auto first_with = [&](ColumnRole role) {
        return contains(roles, role)
                   ? static_cast<std::size_t>(std::ranges::find(roles, role) - roles.begin())
                   : no_column;
    };
    SeriesLayout layout{commit_column(titles, data),
                        date_column(titles, rows),
                        first_with(ColumnRole::name),
                        first_with(ColumnRole::unit),
                        column_like(titles, Regex(R"((?i)\A(?:platform|machine)\z)")),
                        column_like(titles, Regex(R"((?i)\Ametric\z)")),
                        {},
                        titles};
    layout.better = better;
    layout.statuses = std::move(statuses);
    if (layout.commit == no_column) layout.commit = layout.date != no_column ? layout.date : 0;
    const std::array taken{layout.commit, layout.date, layout.name, layout.platform, layout.metric};
    std::vector<std::size_t> candidates;
    for (std::size_t at = 0; at < titles.size(); ++at) {
        if (roles[at] != ColumnRole::parameter || contains(taken, at)) continue;
        // A build's number or a rented machine's name differs between the rows of a commit, and is no
        // parameter.
        const bool may_be_serial = may_title_commits(titles[at].text) || names_runners(titles, data, at);
        if (!may_be_serial || !has_passing_values(data, at, layout.commit)) candidates.push_back(at);
    }
    layout.params = params_of(layout, candidates, rows);
    add_runners(layout, data);
    add_swept_numbers(layout, roles, data);
    // Without one that is called the value, every other column of numbers is a series, as a size by commit
    // is.
    for (std::size_t at = 0; at < titles.size(); ++at) {
        const bool is_series = is_value(roles[at]) || (contains(candidates, at) && holds_numbers(rows, at));
        if (is_series && is_unclaimed(layout, at) && !may_title_commits(titles[at].text))
            layout.values.push_back(at);
    }
    constexpr std::size_t enough_rows = 1000;
    const TableModel model = inferred_model(titles, rows.last(std::min(rows.size(), enough_rows)));
    if (contains(roles, ColumnRole::value))
        keep_measurements(layout, first_with(ColumnRole::value), model, data);
    drop_serial_numbers(layout, roles, data);
    mind_unread_times(layout, model);
    add_labels(layout, roles, data);
    return layout;
}

}  // namespace regress::formats
