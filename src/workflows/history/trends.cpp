#include "workflows/history/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <unordered_map>

#include "process/cpus.hpp"
#include "results/direction.hpp"
#include "results/note_kinds.hpp"
#include "shell/words.hpp"
#include "stats/series_changes.hpp"
#include "stats/summary.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/history/commit_order.hpp"
#include "workflows/history/definitions.hpp"
#include "workflows/history/directions.hpp"
#include "workflows/history/gaps.hpp"
#include "workflows/history/recent.hpp"
#include "workflows/history/shared_moves.hpp"
#include "workflows/history/successors.hpp"

namespace regress::history {
namespace {

bool is_from_a_table(const HistorySeries& series) {
    return series.points.front().job.empty();
}

// Gives the number of points that it dropped.
std::size_t put_in_order(HistorySeries& series, const CommitOrder& order, bool is_our_history) {
    std::vector<HistoryPoint>& points = series.points;
    const auto is_elsewhere = [&](const HistoryPoint& point) { return !order.place_of(point.commit); };
    const std::size_t dropped = std::erase_if(points, [&](const HistoryPoint& point) {
        return is_our_history && !point.definition.empty() && is_elsewhere(point);
    });
    if (std::ranges::none_of(points, is_elsewhere)) {
        std::ranges::stable_sort(points, {},
                                 [&](const HistoryPoint& point) { return order.place_of(point.commit); });
    } else if (std::ranges::none_of(points, [](const HistoryPoint& point) { return point.time == 0; })) {
        std::ranges::stable_sort(points, {}, &HistoryPoint::time);
    }
    return dropped;
}

// Several jobs for one commit make one point. Gives the results behind each.
std::vector<std::vector<double>> merge_repeats(std::vector<HistoryPoint>& points) {
    std::unordered_map<std::string, std::size_t> places;
    std::vector<std::vector<double>> results;
    std::vector<HistoryPoint> merged;
    for (HistoryPoint& point : points) {
        const auto [place, is_new] = places.try_emplace(point.commit + point.definition, merged.size());
        if (is_new) results.emplace_back();
        results[place->second].push_back(point.value);
        if (is_new) merged.push_back(std::move(point));
    }
    for (std::size_t at = 0; at < merged.size(); ++at) merged[at].value = stats::median(results[at]);
    points = std::move(merged);
    return results;
}

std::string bisect_command_for(const std::vector<HistoryPoint>& points, const stats::ChangePoint& change) {
    const std::size_t index = change.latest;
    std::size_t good = change.earliest - 1;
    while (good > 0 && points[good].commit == points[change.earliest].commit) --good;
    std::vector<std::string> words{"regress",           "bisect", "--good",
                                   points[good].commit, "--bad",  points[index].commit};
    // Split and quoted again, since the history may have come from anywhere.
    append(words, shell::plain_words(points[index].options).value_or(std::vector<std::string>()));
    return shell::command_line(words);
}

std::string remark_between(const Params& labels, const std::string& older, const std::string& newer) {
    if (!labels.contains(older) || !labels.contains(newer) || labels.at(older) == labels.at(newer)) return "";
    return fmt::format("{} became {} there", labels.at(older), labels.at(newer));
}

TrendChange change_from(const stats::ChangePoint& found, TrendKind kind, const HistorySeries& series) {
    const HistoryPoint& older = series.points[found.earliest - 1];
    const HistoryPoint& newer = series.points[found.latest];
    TrendChange change{.index = found.index,
                       .commit = series.points[found.index].commit,
                       .before = found.before,
                       .after = found.after,
                       .is_redefined = older.definition != newer.definition,
                       .kind = kind,
                       .earliest = found.earliest,
                       .latest = found.latest,
                       .remark = remark_between(series.labels, older.commit, newer.commit)};
    if (change.is_redefined) return change;
    if (older.commit != newer.commit) {
        change.bisect = bisect_command_for(series.points, found);
    } else if (kind == TrendKind::unconfirmed) {
        change.remark = "that commit has the old level too";
    } else {
        change.kind = TrendKind::within_commit;
    }
    return change;
}

// The median of a commit's results hides a step among them, which then seems to lie next to that commit.
void look_within_commits(TrendChange& change, const stats::ChangePoint& step,
                         const std::vector<HistoryPoint>& points,
                         const std::vector<std::vector<double>>& results, std::span<const double> values) {
    for (std::size_t at = step.earliest - 1; at <= step.latest && at < results.size(); ++at) {
        if (!stats::steps_among(results[at], step, values)) continue;
        change.kind = TrendKind::within_commit;
        change.index = at;
        change.commit = points[at].commit;
        change.bisect.clear();
    }
}

Trend trend_of(HistorySeries series, const settings::RowSpec& rules) {
    std::vector<HistoryPoint>& points = series.points;
    const auto results = is_from_a_table(series) ? std::vector<std::vector<double>>() : merge_repeats(points);
    Trend trend{series.id, series.metric, series.platform};
    trend.values = transformed(points, &HistoryPoint::value);
    const stats::SeriesChanges found = stats::find_changes(trend.values, threshold_of(trend, rules));
    for (const stats::ChangePoint& step : found.steps)
        look_within_commits(trend.changes.emplace_back(change_from(step, TrendKind::step, series)), step,
                            points, results, trend.values);
    for (const stats::ChangePoint& creep : found.creeps)
        trend.changes.push_back(change_from(creep, TrendKind::creep, series));
    if (found.jump) trend.changes.push_back(change_from(*found.jump, TrendKind::unconfirmed, series));
    std::ranges::stable_sort(trend.changes, {}, &TrendChange::index);
    for (HistoryPoint& point : points) trend.commits.push_back(std::move(point.commit));
    return trend;
}

std::vector<Trend> trends_of(std::vector<HistorySeries> series, const settings::RowSpec& rules) {
    std::vector<Trend> trends(series.size());
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        for (std::size_t at = next++; at < series.size(); at = next++)
            trends[at] = trend_of(std::move(series[at]), rules);
    };
    std::vector<std::future<void>> workers(std::min(process::allowed_cpus().size(), series.size()));
    for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
    for (std::future<void>& worker : workers) worker.get();
    return trends;
}

// Gives the titles of the series that lack their newest results.
std::vector<std::string> take_out_failures(std::vector<HistorySeries>& series, const CommitOrder& order,
                                           const TrendQuery& query, Notes& notes) {
    std::size_t failures = 0;
    for (const HistorySeries& each : series)
        failures += std::ranges::count_if(each.points, &HistoryPoint::has_failed);
    if (failures == 0 && !query.recent_commits) return {};
    Gaps gaps = find_gaps(series, order, query.recent_commits.value_or(1));
    for (const std::string& title : gaps.failing) notes.add(note::newest_run_failed(title));
    if (failures > 0) notes.add(note::failed_results(count_of(failures, "result")));
    for (HistorySeries& each : series) std::erase_if(each.points, std::mem_fn(&HistoryPoint::has_failed));
    std::erase_if(series, [](const HistorySeries& each) { return each.points.empty(); });
    append(gaps.failing, gaps.missing);
    return gaps.failing;
}

}  // namespace

double threshold_of(const Trend& trend, const settings::RowSpec& rules) {
    return rules.threshold_for(trend.id, trend.metric, settings::defaults::paired_threshold,
                               stats::median(trend.values));
}

bool is_chosen(const HistorySeries& series, const settings::RowSpec& rules, const settings::JobOptions& job) {
    return (!rules.filter || rules.filter->is_in(title_of(series.id))) &&
           (job.platform.empty() || series.platform == job.platform) &&
           (rules.metrics.empty() || contains(rules.metrics, series.metric.name));
}

HistoryReport find_trends(std::vector<HistorySeries> series, const settings::RowSpec& rules,
                          const settings::JobOptions& job, const TrendQuery& query) {
    HistoryReport report{.threshold = rules.threshold.share.value_or(settings::defaults::paired_threshold)};
    std::erase_if(series, [](const HistorySeries& each) { return each.points.empty(); });
    const auto is_wanted = [&](const HistorySeries& each) { return is_chosen(each, rules, job); };
    if (!series.empty() && std::ranges::none_of(series, is_wanted))
        throw UsageError(
            "none of the {} series matches --filter, --metric and --platform; leave them out to see all",
            series.size());

    const CommitOrder order(job.folder, query.tip);
    const auto is_known = [&](const HistoryPoint& point) { return order.place_of(point.commit).has_value(); };
    const bool is_our_history =
        order.is_whole() && std::ranges::any_of(series, [&](const HistorySeries& each) {
            return is_wanted(each) && std::ranges::any_of(each.points, is_known);
        });
    apply_better(series, rules.better, is_wanted);
    std::size_t dropped = 0;
    for (HistorySeries& each : series) {
        const std::size_t count = put_in_order(each, order, is_our_history);
        if (is_wanted(each)) dropped += count;
        fail_impossible_values(each);
    }
    std::erase_if(series, [](const HistorySeries& each) { return each.points.empty(); });
    // Before choosing, since a filter may match only what a series is called now.
    join_successors(series, order);
    std::erase_if(series, std::not_fn(is_wanted));
    std::vector<std::string> stopped = take_out_failures(series, order, query, report.notes);
    for (HistorySeries& each : std::exchange(series, {}))
        std::ranges::move(part_by_definition(std::move(each)), std::back_inserter(series));
    std::optional<RecentCommits> recent;
    if (query.recent_commits) recent.emplace(series, order, query, rules, std::move(stopped));

    for (const HistorySeries& each : series) {
        report.notes.add(each.notes);
        if (rules.better && each.metric.better != rules.better)
            report.notes.add(note::better_not_applied(each.metric.name));
    }
    const std::vector<bool> are_assumed = transformed(series, &HistorySeries::is_direction_assumed);
    report.series = trends_of(std::move(series), rules);
    for (std::size_t at = 0; at < report.series.size(); ++at) {
        Trend& trend = report.series[at];
        for (TrendChange& change : trend.changes) change.subject = order.subject_of(change.commit);
        if (are_assumed[at] && !rules.better && !trend.changes.empty())
            report.notes.add(note_on_assumed_direction(trend.metric));
    }
    report.shared_moves = find_shared_moves(report.series);
    for (SharedMove& move : report.shared_moves) move.subject = order.subject_of(move.commit);
    if (recent) report.recent = recent->check(report.series);

    if (dropped > 0)
        report.notes.add(
            note::other_commits(count_of(dropped, "result"), query.tip.empty() ? "HEAD" : query.tip));
    return report;
}

}  // namespace regress::history
