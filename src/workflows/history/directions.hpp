// What --better does to the series of a history.
#pragma once

#include <functional>
#include <vector>

#include "results/direction.hpp"
#include "results/trend.hpp"

namespace regress::history {

// A history does not store why a series has its direction, so its words are asked again.
inline Direction own_direction_of(const HistorySeries& series) {
    const Direction by_words = direction_of({series.metric.unit, series.metric.name, series.id.subject});
    return {series.metric.better,
            series.is_direction_assumed || by_words.is_assumed || by_words.better != series.metric.better};
}

inline BetterOption better_among(const std::vector<HistorySeries>& series, std::optional<Better> asked,
                                 const std::function<bool(const HistorySeries&)>& is_meant) {
    BetterOption option(asked);
    for (const HistorySeries& each : series) {
        if (asked && is_meant(each)) option.add_row(own_direction_of(each));
    }
    return option;
}

}  // namespace regress::history
