#include "workflows/history/gaps.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include "results/metrics.hpp"
#include "stats/summary.hpp"
#include "util/ranges.hpp"

namespace regress::history {
namespace {

// The failures after which the series has not worked. Two entries of a config may share it, so at a
// failure's own commit only a run of the same kind makes up for it.
std::vector<const HistoryPoint*> open_failures(const HistorySeries& series) {
    std::vector<const HistoryPoint*> open;
    for (const HistoryPoint& point : series.points) {
        std::erase_if(open, [&](const HistoryPoint* failure) {
            return failure->commit != point.commit ||
                   (failure->definition == point.definition && failure->options == point.options);
        });
        if (point.has_failed()) open.push_back(&point);
    }
    return open;
}

// The series of one platform, and the ages of its commits among themselves.
class PlatformSeries {
public:
    PlatformSeries(std::vector<const HistorySeries*> series, const CommitAges& all_ages)
        : series_(std::move(series)) {
        if (all_ages.empty()) {
            const auto size = [](const HistorySeries* each) { return each->points.size(); };
            const std::vector<HistoryPoint>& longest = std::ranges::max(series_, {}, size)->points;
            for (std::size_t at = longest.size(); at > 0; --at)
                ages_.emplace(longest[at - 1].commit, ages_.size());
            return;
        }
        std::map<std::size_t, std::string_view> newest_first;
        for (const HistorySeries* each : series_) {
            for (const HistoryPoint& point : each->points)
                newest_first.emplace(all_ages.at(point.commit), point.commit);
        }
        for (const auto& [age, commit] : newest_first) ages_.emplace(commit, ages_.size());
    }

    // A commit that cannot be placed may be the newest.
    [[nodiscard]] std::size_t age_of(const std::string& commit) const {
        return ages_.contains(commit) ? ages_.at(commit) : 0;
    }

    // A nightly benchmark is not missing between two nights.
    [[nodiscard]] bool is_overdue(const HistorySeries& series) const {
        std::size_t longest_pause = 0;
        std::size_t last = 0;
        for (const HistoryPoint& point : series.points) {
            const std::size_t age = age_of(point.commit);
            if (last > age) longest_pause = std::max(longest_pause, last - age - 1);
            last = age;
        }
        return last > longest_pause;
    }

    // A run that fails may not tell its metrics, or a suite its benchmarks. Its failure then has a series to
    // itself, and the values of a run that works go elsewhere.
    [[nodiscard]] bool has_worked_since(const HistorySeries& failed, const HistoryPoint& failure) const {
        const auto has_failed_too = [&](const HistoryPoint& point) {
            return std::ranges::any_of(failed.points, [&](const HistoryPoint& own) {
                return own.commit == point.commit && own.job.starts_with(point.job);
            });
        };
        return age_of(failure.commit) > 0 || std::ranges::any_of(series_, [&](const HistorySeries* each) {
                   return std::ranges::any_of(each->points, [&](const HistoryPoint& point) {
                       return point.commit == failure.commit && !point.has_failed() &&
                              (each->id == failed.id ||
                               (std::ranges::includes(each->id.params, failed.id.params) &&
                                !point.definition.empty() && point.definition == failure.definition)) &&
                              !has_failed_too(point);
                   });
               });
    }

private:
    std::vector<const HistorySeries*> series_;
    CommitAges ages_;
};

}  // namespace

void fail_impossible_values(HistorySeries& series) {
    std::vector<double> values = transformed(series.points, &HistoryPoint::value);
    if (std::ranges::none_of(values, [](double value) { return value <= 0; })) return;
    std::erase_if(values, [](double value) { return std::isnan(value); });
    const auto any_is = [&](bool (*test)(double)) { return std::ranges::any_of(values, test); };
    // A clock that is too coarse gives zeros from the start, and a difference may lie on either side.
    constexpr std::size_t first_few = 5;
    const std::span<const double> start = std::span(values).first(std::min(first_few, values.size()));
    if (std::ranges::any_of(start, [](double value) { return value < 0 && value != -1; })) return;
    const bool is_time = series.metric.unit == "s";
    const bool is_small_count = !is_time && any_is([](double value) { return value > 0 && value < 10; }) &&
                                !any_is([](double value) { return value != std::floor(value); });
    const bool fails_at_zero =
        metrics::may_be_a_time(series.metric) && !is_small_count && stats::median(start) > 0;
    const bool fails_below_zero = is_time || !any_is([](double value) { return value < 0 && value != -1; });
    for (HistoryPoint& point : series.points) {
        if ((point.value == 0 && fails_at_zero) || (point.value < 0 && fails_below_zero))
            point.value = std::nan("");
    }
}

Gaps find_gaps(const std::vector<HistorySeries>& series, const CommitOrder& order,
               std::size_t recent_commits) {
    const CommitAges ages = ages_of_commits(series, order);
    std::map<std::string_view, std::vector<const HistorySeries*>> by_platform;
    for (const HistorySeries& each : series) by_platform[each.platform].push_back(&each);
    std::set<std::string> failing;
    std::set<std::string> missing;
    for (const auto& [name, own] : by_platform) {
        const PlatformSeries platform(own, ages);
        for (const HistorySeries* each : own) {
            const std::string& newest = each->points.back().commit;
            if (is_retired(ages.empty() ? platform.age_of(newest) : ages.at(newest), recent_commits))
                continue;
            const std::vector<const HistoryPoint*> open = open_failures(*each);
            if (!each->has_values()) {
                if (!platform.has_worked_since(*each, each->points.back()))
                    failing.insert(title_of(each->id));
            } else if (!open.empty()) {
                failing.insert(title_of(each->id));
            } else if (platform.is_overdue(*each)) {
                missing.insert(title_of(each->id));
            }
        }
    }
    std::erase_if(missing, [&](const std::string& title) { return failing.contains(title); });
    return {{failing.begin(), failing.end()}, {missing.begin(), missing.end()}};
}

}  // namespace regress::history
