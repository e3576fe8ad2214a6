#include "settings/settings.hpp"

#include <algorithm>
#include <ranges>

namespace regress {

double Settings::threshold_for(const BenchmarkId& id, const Metric& metric, double by_default) const {
    for (const ThresholdRule& rule : thresholds | std::views::reverse) {
        if (rule.rows.takes(id, metric.name)) return rule.threshold;
    }
    return threshold.value_or(by_default);
}

double Settings::margin_for(double row_threshold) const {
    return std::min(margin.value_or(is_gate ? row_threshold / 2 : 0), row_threshold);
}

}  // namespace regress
