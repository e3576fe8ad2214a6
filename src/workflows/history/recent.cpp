#include "workflows/history/recent.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "stats/series_changes.hpp"
#include "util/ranges.hpp"
#include "workflows/history/gaps.hpp"
#include "workflows/history/successors.hpp"

namespace regress::history {
namespace {

// The index of its first point among the newest commits, or its size if it has none there.
std::size_t first_of_newest(const Trend& trend, const CommitAges& ages, std::size_t commits) {
    if (!ages.empty()) {
        const auto is_new = [&](const std::string& commit) { return ages.at(commit) < commits; };
        return std::ranges::find_if(trend.commits, is_new) - trend.commits.begin();
    }
    std::set<std::string_view> newest;
    for (std::size_t at = trend.commits.size(); at > 0; --at) {
        newest.insert(trend.commits[at - 1]);
        if (newest.size() > commits) return at;
    }
    return 0;
}

// Whether a later change has brought the series back to where it was, and none has taken it away again.
bool is_undone(const Trend& trend, const TrendChange& change, double threshold) {
    const auto last =
        std::ranges::find_if(trend.changes.rbegin(), trend.changes.rend(),
                             [](const TrendChange& each) { return each.kind != TrendKind::unconfirmed; });
    if (last == trend.changes.rend() || last->index <= change.index ||
        trend.verdict_of(*last) != Verdict::improved || last->is_shared || last->is_redefined)
        return false;
    return !trend.is_for_the_worse({.before = change.before, .after = last->after}) ||
           !stats::ChangePoint{.before = change.before, .after = last->after}.exceeds(threshold);
}

// A small step shows only many points later. So one also counts if the older points alone do not show it, and
// a check that runs every so many commits misses none.
void mark_recent(Trend& trend, std::size_t first, double threshold) {
    const auto is_worse = [&](const TrendChange& change) { return trend.is_for_the_worse(change); };
    if (std::ranges::none_of(trend.changes, is_worse)) return;
    stats::SeriesChanges older = stats::find_changes(std::span(trend.values).first(first), threshold);
    append(older.steps, older.creeps);
    for (TrendChange& change : trend.changes) {
        const bool was_known = std::ranges::any_of(older.steps, [&](const stats::ChangePoint& each) {
            return each.earliest <= change.latest && change.earliest <= each.latest &&
                   (each.after > each.before) == (change.after > change.before);
        });
        change.is_recent = is_worse(change) && !is_undone(trend, change, threshold) &&
                           (change.latest >= first || change.kind == TrendKind::unconfirmed || !was_known);
    }
}

// Old results say nothing of a commit that was never measured.
bool lacks_the_tip(const std::vector<HistorySeries>& series, const CommitOrder& order,
                   bool is_of_the_project) {
    std::optional<std::size_t> newest;
    for (const HistorySeries& each : series) {
        for (const HistoryPoint& point : each.points) newest = std::max(newest, order.place_of(point.commit));
    }
    return newest ? *newest + 1 < order.size() : is_of_the_project && order.size() > 0;
}

}  // namespace

RecentCommits::RecentCommits(const std::vector<HistorySeries>& series, const CommitOrder& order,
                             const TrendQuery& query, const settings::RowSpec& rules,
                             std::vector<std::string> stopped)
    : rules_(&rules), gaps_{query.recent_commits.value_or(1)}, ages_(ages_of_commits(series, order)) {
    if (lacks_the_tip(series, order, query.is_of_the_project))
        gaps_.unmeasured = query.tip.empty() ? "HEAD" : query.tip;
    gaps_.stopped = std::move(stopped);
    gaps_.new_platform = worse_on_a_new_platform(series, ages_, gaps_.commits, rules);
}

RecentCheck RecentCommits::check(std::vector<Trend>& series) const {
    RecentCheck check = gaps_;
    std::set<std::string_view> platforms_in_use;
    std::vector<const Trend*> absent;
    bool has_regressed = false;
    bool is_open = series.empty() || !check.unmeasured.empty() || !check.new_platform.empty();
    for (Trend& trend : series) {
        const std::size_t first = first_of_newest(trend, ages_, check.commits);
        if (first == trend.values.size()) {
            absent.push_back(&trend);
            continue;
        }
        platforms_in_use.insert(trend.platform);
        if (trend.values.size() < stats::least_points_for_a_change)
            check.too_short.push_back(title_of(trend.id));
        mark_recent(trend, first, threshold_of(trend, *rules_));
        for (const TrendChange& change : trend.changes) {
            const bool is_sure =
                trend.verdict_of(change) == Verdict::regressed && !change.is_shared && !change.is_redefined;
            has_regressed = has_regressed || (change.is_recent && is_sure);
            is_open = is_open || change.is_recent;
        }
    }
    for (const Trend* trend : absent) {
        if (platforms_in_use.contains(trend->platform) &&
            !is_retired(ages_.at(trend->commits.back()), check.commits) &&
            !contains(gaps_.stopped, title_of(trend->id)))
            check.stopped.push_back(title_of(trend->id));
    }
    if (!is_open && check.too_short.empty() && check.stopped.empty()) check.verdict = Verdict::unchanged;
    if (has_regressed) check.verdict = Verdict::regressed;
    return check;
}

}  // namespace regress::history
