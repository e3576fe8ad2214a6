#include "settings/specs.hpp"

#include <algorithm>
#include <ranges>

#include "process/placeholders.hpp"

namespace regress::settings {
namespace {

bool any_mentions(const auto& texts, const std::string& placeholder) {
    return std::ranges::any_of(texts,
                               [&](const std::string& text) { return process::mentions(text, placeholder); });
}

}  // namespace

bool SideSpec::affects_build(const std::string& placeholder) const {
    return process::mentions(build.command, placeholder) ||
           any_mentions(std::views::values(environment), placeholder);
}

bool SideSpec::uses(const std::string& placeholder) const {
    return affects_build(placeholder) || any_mentions(commands, placeholder) ||
           any_mentions(std::array{prepare, server.command, server.ready}, placeholder) ||
           any_mentions(std::views::values(run_environment), placeholder) ||
           process::mentions(run_folder.native(), placeholder);
}

bool BenchmarkSpec::uses(const std::string& placeholder) const {
    return process::mentions(input.native(), placeholder) ||
           std::ranges::any_of(sides, [&](const SideSpec& side) { return side.uses(placeholder); });
}

double RowSpec::threshold_for(const BenchmarkId& id, const Metric& metric, double by_default) const {
    for (const ThresholdRule& rule : thresholds | std::views::reverse) {
        if (rule.rows.takes(id, metric.name)) return rule.threshold;
    }
    return threshold.value_or(by_default);
}

double RowSpec::margin_for(double row_threshold) const {
    return std::min(margin.value_or(default_margin * row_threshold), row_threshold);
}

}  // namespace regress::settings
