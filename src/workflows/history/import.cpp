#include "workflows/history/history.hpp"

#include <map>
#include <set>

#include "formats/series_set.hpp"
#include "store/history.hpp"
#include "workflows/history/directions.hpp"

namespace regress::history {
namespace {

std::vector<std::string> all_but_direction(const HistorySeries& series) {
    return {title_of(series.id), series.metric.name, series.metric.unit, series.platform};
}

void turn_stored(store::HistoryFile& history, const std::set<std::vector<std::string>>& keys, Better better) {
    history.rewrite([&](std::vector<HistorySeries>& stored) {
        formats::SeriesSet joined;
        for (HistorySeries& each : stored) {
            if (keys.contains(all_but_direction(each))) each.metric.better = better;
            joined.add(std::move(each));
        }
        stored = std::move(joined).take();
    });
}

}  // namespace

std::size_t import_series(std::vector<HistorySeries> series, const fs::path& history,
                          std::optional<Better> better,
                          const std::function<bool(const HistorySeries&)>& is_meant) {
    store::HistoryFile file(history, store::Database::Access::shared);
    std::map<std::vector<std::string>, std::set<Better>> stored;
    for (const HistorySeries& each : file.read()) stored[all_but_direction(each)].insert(each.metric.better);
    apply_better(series, better, is_meant);
    std::set<std::vector<std::string>> to_turn;
    for (HistorySeries& each : series) {
        const std::set<Better>& ways = stored[all_but_direction(each)];
        if (better && each.metric.better == *better && is_meant(each)) {
            if (ways.size() > ways.count(*better)) to_turn.insert(all_but_direction(each));
        } else if (ways.size() == 1 && !each.is_direction_stated) {
            each.metric.better = *ways.begin();
        }
    }
    if (better && !to_turn.empty()) turn_stored(file, to_turn, *better);
    return file.add(series);
}

}  // namespace regress::history
