#include "workflows/history/successors.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "results/metrics.hpp"
#include "results/note_kinds.hpp"
#include "stats/summary.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::history {
namespace {

// What tells a series from the others of its name. A table's only measurement has no name of its own.
using Facts = std::set<std::pair<std::string, std::string>>;

Facts facts_about(const HistorySeries& series) {
    Facts facts;
    for (const auto& [name, value] : series.id.params) {
        if (!value.empty()) facts.emplace("=" + name, value);
    }
    for (const std::string& part : split(series.platform, ',')) {
        if (!trim(part).empty()) facts.emplace("platform", trim(part));
    }
    if (series.metric.name != metrics::extracted) facts.emplace("metric", series.metric.name);
    return facts;
}

// The places of an older and a newer series.
using Succession = std::pair<std::size_t, std::size_t>;

// The pairs in which one has all the facts of the other, in both orders.
std::vector<Succession> kindred_series(const std::vector<HistorySeries>& series) {
    std::map<std::tuple<std::string, std::string, std::string, Better>, std::vector<std::size_t>> namesakes;
    for (std::size_t at = 0; at < series.size(); ++at) {
        const HistorySeries& each = series[at];
        if (each.has_values())
            namesakes[{name_of(each.id), each.id.device, each.metric.unit, each.metric.better}].push_back(at);
    }
    const std::vector<Facts> facts = transformed(series, facts_about);
    std::vector<Succession> pairs;
    for (const auto& [name, places] : namesakes) {
        for (const std::size_t one : places) {
            for (const std::size_t other : places) {
                const bool has_more =
                    std::pair(facts[one].size(), one) > std::pair(facts[other].size(), other);
                if (has_more && std::ranges::includes(facts[one], facts[other]))
                    pairs.insert(pairs.end(), {{one, other}, {other, one}});
            }
        }
    }
    return pairs;
}

// The commit at which one takes over from another may have both.
bool are_in_turn(const Succession& pair, const std::vector<HistorySeries>& series, const CommitAges& ages) {
    const std::vector<HistoryPoint>& older = series[pair.first].points;
    const std::vector<HistoryPoint>& newer = series[pair.second].points;
    if (older.front().commit == newer.front().commit || older.back().commit == newer.back().commit)
        return false;
    if (!ages.empty()) return ages.at(older.back().commit) >= ages.at(newer.front().commit);
    if (older.back().row > 0) return older.back().row < newer.front().row;
    // Only the order in which they were stored is left.
    return pair.first < pair.second &&
           (older.back().commit == newer.front().commit ||
            !contains(older, newer.front().commit, &HistoryPoint::commit)) &&
           !contains(newer, older.front().commit, &HistoryPoint::commit);
}

template <typename Iterator>
std::vector<double> level_from(Iterator point, const Iterator& end) {
    constexpr std::size_t points_in_a_level = 5;
    std::vector<double> values;
    for (; point != end && values.size() < points_in_a_level; ++point) {
        if (!point->has_failed()) values.push_back(point->value);
    }
    return values;
}

double distance_between(const HistorySeries& older, const HistorySeries& newer) {
    const double before = stats::median(level_from(older.points.rbegin(), older.points.rend()));
    const double after = stats::median(level_from(newer.points.begin(), newer.points.end()));
    return before == after ? 0 : std::abs(after - before) / std::max(std::abs(before), std::abs(after));
}

// Without those that skip a series between them, and the nearest in level first.
std::vector<Succession> successions_in(const std::vector<HistorySeries>& series, const CommitOrder& order) {
    std::vector<Succession> pairs = kindred_series(series);
    if (pairs.empty()) return {};
    const CommitAges ages = ages_of_commits(series, order);
    std::erase_if(pairs, [&](const Succession& pair) { return !are_in_turn(pair, series, ages); });
    std::map<std::size_t, std::set<std::size_t>> followers;
    for (const auto& [older, newer] : pairs) followers[older].insert(newer);
    std::erase_if(pairs, [&](const Succession& pair) {
        return std::ranges::any_of(followers[pair.first], [&](std::size_t between) {
            return followers[between].contains(pair.second);
        });
    });
    std::ranges::stable_sort(pairs, {}, [&](const Succession& pair) {
        return distance_between(series[pair.first], series[pair.second]);
    });
    return pairs;
}

void take_over(const HistorySeries& older, HistorySeries& newer) {
    std::vector<HistoryPoint> points = older.points;
    for (HistoryPoint& point : points) point.definition += " before";
    newer.points.insert(newer.points.begin(), points.begin(), points.end());
    newer.notes.push_back(note::series_continued(title_of(newer.id)));
}

// Most of its first values against most of the other's last ones, so that noise does not do it.
bool starts_worse(const HistorySeries& older, const HistorySeries& newer, const settings::RowSpec& rules) {
    const std::vector<double> before = level_from(older.points.rbegin(), older.points.rend());
    const std::vector<double> after = level_from(newer.points.begin(), newer.points.end());
    const double threshold = rules.threshold_for(newer.id, newer.metric, settings::defaults::paired_threshold,
                                                 stats::median(before));
    const auto& [low, high] =
        newer.metric.better == Better::lower ? std::tie(before, after) : std::tie(after, before);
    return stats::quantile(high, 0.25) > (1 + threshold) * stats::quantile(low, 0.75);
}

}  // namespace

void join_successors(std::vector<HistorySeries>& series, const CommitOrder& order) {
    const std::vector<Succession> pairs = successions_in(series, order);
    std::map<std::size_t, std::size_t> heirs;
    std::map<std::size_t, std::size_t> followers;
    std::set<std::size_t> taken;
    for (const auto& [older, newer] : pairs) {
        ++followers[older];
        if (!heirs.contains(older) && taken.insert(newer).second) heirs[older] = newer;
    }
    for (const auto& [first, heir] : heirs) {
        if (taken.contains(first)) continue;
        for (std::size_t older = first; heirs.contains(older); older = heirs.at(older)) {
            take_over(series[older], series[heirs.at(older)]);
            if (followers.at(older) == 1) series[older].points.clear();
        }
    }
    std::erase_if(series, [](const HistorySeries& each) { return each.points.empty(); });
}

std::vector<std::string> worse_on_a_new_platform(const std::vector<HistorySeries>& series,
                                                 const CommitAges& ages, std::size_t recent_commits,
                                                 const settings::RowSpec& rules) {
    std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> namesakes;
    for (std::size_t at = 0; at < series.size(); ++at)
        namesakes[{title_of(series[at].id), series[at].metric.name}].push_back(at);
    std::vector<std::string> titles;
    for (const auto& [name, places] : namesakes) {
        for (const std::size_t at : places) {
            const HistorySeries& newer = series[at];
            const std::size_t age =
                ages.empty() ? newer.points.size() - 1 : ages.at(newer.points.front().commit);
            const auto was_better = [&](std::size_t older) {
                return series[older].platform != newer.platform && series[older].metric == newer.metric &&
                       are_in_turn({older, at}, series, ages) && starts_worse(series[older], newer, rules);
            };
            if (age < recent_commits && std::ranges::any_of(places, was_better)) titles.push_back(name.first);
        }
    }
    return titles;
}

}  // namespace regress::history
