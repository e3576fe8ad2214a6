#include "search/run_log.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "util/ranges.hpp"

namespace regress::search {

const Reading& RunLog::add(const SingleRun& run) {
    if (!(run.value > 0) || run.timed_out) throw Unreadable();
    return all_.emplace_back(Reading{run.point, run.value, sign_ * std::log(run.value), run.is_cold,
                                     std::exchange(is_paused_, false)});
}

void RunLog::add(PointPair points, const stats::Pair& pair) {
    const bool b_first = pair.order == stats::Order::b_first;
    add(b_first ? SingleRun{points.b, pair.b} : SingleRun{points.a, pair.a});
    add(b_first ? SingleRun{points.a, pair.a} : SingleRun{points.b, pair.b});
}

bool RunLog::has_run(Point point) const {
    return contains(all_, point, &Reading::point);
}

std::vector<double> RunLog::values_of(Point point) const {
    std::vector<double> values;
    for (const Reading& reading : all_) {
        if (reading.point == point && !reading.is_cold) values.push_back(reading.value);
    }
    return values;
}

bool RunLog::are_values_exact() const {
    constexpr std::size_t least_repeats = 12;
    std::map<Point, double> levels;
    const auto repeats = [&](const Reading& reading) {
        return levels.try_emplace(reading.point, reading.value).first->second == reading.value;
    };
    return std::ranges::all_of(all_, repeats) && all_.size() >= levels.size() + least_repeats;
}

bool RunLog::is_too_coarse_for(double step) const {
    std::map<Point, std::set<double>> logs;
    bool has_ties = false;
    for (const Reading& reading : all_) {
        if (!reading.is_cold) has_ties = !logs[reading.point].insert(reading.log).second || has_ties;
    }
    double tick = HUGE_VAL;
    for (const auto& [point, own] : logs) {
        for (auto next = std::next(own.begin()); next != own.end(); ++next)
            tick = std::min(tick, *next - *std::prev(next));
    }
    return has_ties && std::isfinite(tick) && tick > 0.6 * std::abs(step);
}

std::vector<std::pair<PointPair, stats::Pair>> RunLog::neighbours(std::size_t first) const {
    std::vector<std::pair<PointPair, stats::Pair>> pairs;
    for (std::size_t at = first + 1; at < all_.size(); ++at) {
        const auto [a, b] = std::minmax(all_[at - 1], all_[at], [](const Reading& one, const Reading& other) {
            return one.point < other.point;
        });
        if (a.point == b.point || a.is_cold || b.is_cold || all_[at].follows_pause) continue;
        pairs.push_back({{a.point, b.point}, {a.value, b.value}});
        ++at;
    }
    return pairs;
}

}  // namespace regress::search
