#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "results/trend.hpp"

namespace regress::formats {

// Gathers points into series, which keep the order in which they first came.
class SeriesSet {
public:
    // Its points join those of the same benchmark, metric and platform, if there are any.
    void add(HistorySeries series);

    [[nodiscard]] std::vector<HistorySeries> take() && { return std::move(all_); }

private:
    std::vector<HistorySeries> all_;
    std::map<std::pair<std::vector<std::string>, Params>, std::size_t> places_;
};

}  // namespace regress::formats
