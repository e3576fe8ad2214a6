#include "formats/series_order.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <unordered_map>
#include <unordered_set>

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

bool is_a_version(const std::string& text) {
    static const Regex version(R"(\A[#rv]?\d+(?:\.\d+)*\z)");
    return version.is_in(text);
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

bool are_numbered_backwards(const std::vector<const CsvRow*>& rows, const SeriesLayout& layout) {
    static const Regex serial(
        R"(\A(?:\w+_)?(?:build|run|job|pipeline|[pm]r|(?:pull|merge)(?:_request)?|version|rev|revision|id|no|number)(?:_?#)?\z|\A#\z)");
    for (std::size_t at = 0; at < layout.titles.size() && !rows.empty(); ++at) {
        if (at == layout.commit || !serial.is_in(snake_title(layout.titles[at].text))) continue;
        std::vector<std::string> numbers;
        std::unordered_set<std::string_view> commits;
        for (const CsvRow* row : rows) {
            if (!text_in(*row, at).empty() && commits.insert(text_in(*row, layout.commit)).second)
                numbers.push_back(text_in(*row, at));
        }
        if (!std::ranges::all_of(numbers, is_a_version)) continue;
        // Pull requests are not merged quite in their order.
        std::size_t falls = 0;
        std::size_t rises = 0;
        for (std::size_t next = 1; next < numbers.size(); ++next) {
            const int order = strverscmp(numbers[next].c_str(), numbers[next - 1].c_str());
            falls += order < 0 ? 1 : 0;
            rises += order > 0 ? 1 : 0;
        }
        if (falls > 1 && falls > 4 * rises) return true;
    }
    return false;
}

void sort_by_version(std::vector<HistoryPoint>& points) {
    const auto is_older = [](const HistoryPoint& one, const HistoryPoint& other) {
        return strverscmp(one.commit.c_str(), other.commit.c_str()) < 0;
    };
    const auto is_newer = [&](const HistoryPoint& one, const HistoryPoint& next) {
        return is_older(next, one);
    };
    if (!std::ranges::all_of(points, is_a_version, &HistoryPoint::commit)) return;
    if (std::ranges::is_sorted(points, is_newer) ||
        std::ranges::is_sorted(points, {}, &HistoryPoint::commit) ||
        std::ranges::is_sorted(points, std::greater(), &HistoryPoint::commit))
        std::ranges::stable_sort(points, is_older);
}

}  // namespace regress::formats
