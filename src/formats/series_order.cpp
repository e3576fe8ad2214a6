#include "formats/series_order.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "formats/dates.hpp"
#include "results/note_kinds.hpp"
#include "util/printable.hpp"

namespace regress::formats {
namespace {

// None unless every row has a date that can be read that way.
std::vector<std::int64_t> times_of(const std::vector<const CsvRow*>& rows, std::size_t column,
                                   DateOrder order) {
    std::vector<std::int64_t> times;
    std::unordered_map<std::string_view, std::int64_t> known;  // the rows of a commit share one
    for (const CsvRow* row : rows) {
        const std::string& text = text_in(*row, column);
        const auto time = known.contains(text) ? known[text] : moment_in(text, order);
        if (!time) return {};
        times.push_back(known[text] = *time);
    }
    return times;
}

std::vector<std::int64_t> times_of_dated(const std::vector<const CsvRow*>& rows, std::size_t column,
                                         const SourceText& source) {
    if (rows.empty()) return {};
    std::vector<std::int64_t> month_first = times_of(rows, column, DateOrder::month_first);
    std::vector<std::int64_t> day_first = times_of(rows, column, DateOrder::day_first);
    const auto is_in_order = [](const std::vector<std::int64_t>& times) {
        return !times.empty() &&
               (std::ranges::is_sorted(times) || std::ranges::is_sorted(times, std::greater()));
    };
    if (month_first == day_first && !day_first.empty()) return day_first;
    if (month_first.empty() != day_first.empty()) return month_first.empty() ? day_first : month_first;
    // Where either way could be meant, the rows' own order settles it.
    const bool are_opposed = is_in_order(month_first) && is_in_order(day_first) &&
                             std::ranges::is_sorted(month_first) != std::ranges::is_sorted(day_first);
    if (!are_opposed && is_in_order(month_first)) return month_first;
    if (!are_opposed && is_in_order(day_first)) return day_first;

    const auto unread = std::ranges::find_if(
        rows, [&](const CsvRow* row) { return times_of({row}, column, DateOrder::month_first).empty(); });
    const CsvCell& cell = (*(unread != rows.end() ? *unread : rows.front()))[column];
    source.reject(cell.written,
                  fmt::format("'{}' {}, so the rows' order is unknown; write the dates like 2025-01-31",
                              shorten(printable(cell.text), 40),
                              day_first.empty() ? "is no date like the others"
                                                : "could start with its day or its month"));
}

}  // namespace

std::vector<std::int64_t> times_of_rows(const std::vector<const CsvRow*>& rows, const SourceText& source,
                                        SeriesLayout& layout) {
    if (layout.date == no_column) return {};
    std::vector<const CsvRow*> dated;
    const CsvRow* undated = nullptr;
    std::unordered_map<std::string_view, bool> are_dates;
    for (const CsvRow* row : rows) {
        const std::string& text = text_in(*row, layout.date);
        const auto [is_date, is_new] = are_dates.try_emplace(text);
        if (is_new) is_date->second = is_a_date(text);
        if (is_date->second) dated.push_back(row);
        if (!is_date->second && undated == nullptr) undated = row;
    }
    std::vector<std::int64_t> times = times_of_dated(dated, layout.date, source);
    if (undated == nullptr) return times;
    const std::string_view place = undated->front().written;
    const std::string problem =
        fmt::format("'{}' is no date", shorten(printable(text_in(*undated, layout.date)), 40));
    if (!std::ranges::is_sorted(times))
        source.reject(place, problem + ", so the rows' order is unknown; write it like 2025-01-31");
    layout.notes.push_back(note::dates_unused(source.place_of(place), problem));
    return {};
}

void sort_by_version(std::vector<HistoryPoint>& points) {
    static const Regex version(R"(\A[#rv]?\d+(?:\.\d+)*\z)");
    const auto is_older = [](const HistoryPoint& one, const HistoryPoint& other) {
        return strverscmp(one.commit.c_str(), other.commit.c_str()) < 0;
    };
    const auto is_newer = [&](const HistoryPoint& one, const HistoryPoint& next) {
        return is_older(next, one);
    };
    const auto is_a_version = [](const HistoryPoint& point) { return version.is_in(point.commit); };
    if (!std::ranges::all_of(points, is_a_version)) return;
    if (std::ranges::is_sorted(points, is_newer) ||
        std::ranges::is_sorted(points, {}, &HistoryPoint::commit) ||
        std::ranges::is_sorted(points, std::greater(), &HistoryPoint::commit))
        std::ranges::stable_sort(points, is_older);
}

}  // namespace regress::formats
