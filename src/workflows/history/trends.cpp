#include "workflows/history/history.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <set>
#include <unordered_map>

#include "git/repository.hpp"
#include "process/cpus.hpp"
#include "results/direction.hpp"
#include "results/note_kinds.hpp"
#include "shell/words.hpp"
#include "stats/change_points.hpp"
#include "stats/summary.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::history {
namespace {

// The commits that lead to a tip, parents first.
class CommitOrder {
public:
    CommitOrder(const fs::path& folder, const std::string& tip) {
        repository_ =
            tip.empty() ? git::Repository::around(folder) : git::Repository::holding(folder, option::tip);
        if (!repository_) return;
        const auto commit = tip.empty() ? repository_->find("HEAD") : repository_->resolve(tip, option::tip);
        if (!commit) return;
        ids_ = git::git_list(repository_->place(), {"rev-list", "--topo-order", "--reverse", commit->id},
                             '\n', "list the commits");
        for (std::size_t place = 0; place < ids_.size(); ++place)
            places_.emplace(ids_[place].substr(0, key_digits), place);
    }

    // An id may be cut short.
    [[nodiscard]] std::optional<std::size_t> place_of(const std::string& commit) const {
        const auto [first, end] = places_.equal_range(commit.substr(0, key_digits));
        const auto found = std::find_if(
            first, end, [&](const auto& entry) { return ids_[entry.second].starts_with(commit); });
        return found != end ? std::optional(found->second) : std::nullopt;
    }

    [[nodiscard]] std::string subject_of(const std::string& commit) const {
        return repository_ && place_of(commit) ? repository_->find(commit).value_or(Commit()).subject : "";
    }

    [[nodiscard]] bool is_whole() const { return repository_ && !repository_->is_shallow(); }

private:
    static constexpr std::size_t key_digits = 7;

    std::optional<git::Repository> repository_;
    std::vector<std::string> ids_;
    std::unordered_multimap<std::string, std::size_t> places_;
};

bool is_from_a_table(const HistorySeries& series) {
    return series.points.front().job.empty();
}

// Gives the number of points that it dropped.
std::size_t put_in_order(HistorySeries& series, const CommitOrder& order, bool is_our_history) {
    std::vector<HistoryPoint>& points = series.points;
    const auto is_elsewhere = [&](const HistoryPoint& point) { return !order.place_of(point.commit); };
    const std::size_t dropped =
        is_our_history && !points.front().definition.empty() ? std::erase_if(points, is_elsewhere) : 0;
    if (std::ranges::none_of(points, is_elsewhere)) {
        std::ranges::stable_sort(points, {},
                                 [&](const HistoryPoint& point) { return order.place_of(point.commit); });
    } else if (std::ranges::none_of(points, [](const HistoryPoint& point) { return point.time == 0; })) {
        std::ranges::stable_sort(points, {}, &HistoryPoint::time);
    }
    return dropped;
}

// Several jobs for one commit make one point.
void merge_repeats(std::vector<HistoryPoint>& points) {
    std::unordered_map<std::string, std::vector<double>> values;
    std::vector<HistoryPoint> merged;
    for (HistoryPoint& point : points) {
        std::vector<double>& own = values[point.commit + point.definition];
        own.push_back(point.value);
        if (own.size() == 1) merged.push_back(std::move(point));
    }
    for (HistoryPoint& point : merged) point.value = stats::median(values[point.commit + point.definition]);
    points = std::move(merged);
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

Trend trend_of(HistorySeries series, const settings::RowSpec& rules) {
    std::vector<HistoryPoint>& points = series.points;
    if (!is_from_a_table(series)) merge_repeats(points);
    Trend trend{std::move(series.id), std::move(series.metric), std::move(series.platform)};
    trend.metric.better = rules.better.value_or(trend.metric.better);
    for (const HistoryPoint& point : points) trend.values.push_back(point.value);
    const double threshold = rules.threshold_for(trend.id, trend.metric, settings::defaults::paired_threshold,
                                                 trend.values.empty() ? 0 : stats::median(trend.values));
    for (const stats::ChangePoint& change : stats::find_change_points(trend.values, threshold)) {
        const std::string& commit = points[change.index].commit;
        const bool is_redefined = points[change.earliest - 1].definition != points[change.latest].definition;
        trend.changes.push_back({change.index, commit, change.before, change.after, "", is_redefined,
                                 is_redefined ? "" : bisect_command_for(points, change)});
    }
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

}  // namespace

HistoryReport find_trends(std::vector<HistorySeries> series, const settings::RowSpec& rules,
                          const settings::JobOptions& job, const std::string& tip) {
    HistoryReport report{.threshold = rules.threshold.share.value_or(settings::defaults::paired_threshold)};
    const std::size_t all = series.size();
    std::erase_if(series, [&](const HistorySeries& each) {
        return each.points.empty() || (rules.filter && !rules.filter->is_in(title_of(each.id))) ||
               (!job.platform.empty() && each.platform != job.platform) ||
               (!rules.metrics.empty() && !contains(rules.metrics, each.metric.name));
    });
    if (series.empty() && all > 0)
        throw UsageError(
            "none of the {} series matches --filter, --metric and --platform; leave them out to see all",
            all);

    const CommitOrder order(job.folder, tip);
    const auto is_known = [&](const HistoryPoint& point) { return order.place_of(point.commit).has_value(); };
    const bool is_our_history =
        order.is_whole() && std::ranges::any_of(series, [&](const HistorySeries& each) {
            return std::ranges::any_of(each.points, is_known);
        });
    std::size_t dropped = 0;
    for (HistorySeries& each : series) dropped += put_in_order(each, order, is_our_history);
    std::erase_if(series, [](const HistorySeries& each) { return each.points.empty(); });

    for (const HistorySeries& each : series) report.notes.add(each.notes);
    const std::vector<bool> are_assumed = transformed(series, &HistorySeries::is_direction_assumed);
    report.series = trends_of(std::move(series), rules);
    for (std::size_t at = 0; at < report.series.size(); ++at) {
        Trend& trend = report.series[at];
        for (TrendChange& change : trend.changes) change.subject = order.subject_of(change.commit);
        if (are_assumed[at] && !rules.better && !trend.changes.empty())
            report.notes.add(note_on_assumed_direction(trend.metric));
    }

    if (dropped > 0)
        report.notes.add(note::other_commits(count_of(dropped, "result"), tip.empty() ? "HEAD" : tip));
    return report;
}

}  // namespace regress::history
