#include "workflows/history/directions.hpp"

#include <set>
#include <string>
#include <tuple>

#include "results/direction.hpp"

namespace regress::history {
namespace {

// A history does not store why a series has its direction, so its words are asked again.
Direction own_direction_of(const HistorySeries& series) {
    if (series.is_direction_stated) return {series.metric.better, false};
    const Direction by_words = direction_of({series.metric.unit, series.metric.name}, series.id.subject);
    return {series.metric.better,
            series.is_direction_assumed || by_words.is_assumed || by_words.better != series.metric.better};
}

}  // namespace

void apply_better(std::vector<HistorySeries>& series, std::optional<Better> asked,
                  const std::function<bool(const HistorySeries&)>& is_meant) {
    if (!asked) return;
    const auto key_of = [](const HistorySeries& each) {
        return std::tuple(each.id.subject, each.metric.name, each.metric.unit);
    };
    BetterOption option(asked);
    std::set<std::tuple<std::string, std::string, std::string>> meant;
    for (const HistorySeries& each : series) {
        if (!is_meant(each)) continue;
        option.add_row(own_direction_of(each));
        meant.insert(key_of(each));
    }
    for (HistorySeries& each : series) {
        if (meant.contains(key_of(each))) each.metric.better = option.for_row(own_direction_of(each));
    }
}

}  // namespace regress::history
