#include "formats/series_set.hpp"

#include <algorithm>
#include <iterator>

#include "util/ranges.hpp"

namespace regress::formats {

void SeriesSet::add(HistorySeries series) {
    std::vector<std::string> names{name_of(series.id),
                                   series.id.device,
                                   series.metric.name,
                                   series.metric.unit,
                                   std::string(name_of(series.metric.better)),
                                   series.platform};
    const auto [place, is_new] = places_.try_emplace({std::move(names), series.id.params}, all_.size());
    if (is_new) {
        all_.push_back(std::move(series));
        return;
    }
    HistorySeries& known = all_[place->second];
    std::ranges::move(series.points, std::back_inserter(known.points));
    append(known.notes, series.notes);
    known.labels.merge(series.labels);
}

}  // namespace regress::formats
