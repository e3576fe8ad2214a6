#include "settings/specs.hpp"

#include <algorithm>
#include <ranges>

#include "results/units.hpp"
#include "settings/options.hpp"
#include "shell/placeholders.hpp"
#include "util/spelling.hpp"

namespace regress::settings {
namespace {

bool any_mentions(const auto& texts, const std::string& placeholder) {
    return std::ranges::any_of(texts,
                               [&](const std::string& text) { return shell::mentions(text, placeholder); });
}

}  // namespace

bool SideSpec::affects_build(const std::string& placeholder) const {
    return any_mentions(std::array{build.command, build.setup}, placeholder) ||
           any_mentions(std::views::values(environment), placeholder);
}

bool SideSpec::uses(const std::string& placeholder) const {
    return affects_build(placeholder) || any_mentions(commands, placeholder) ||
           any_mentions(std::array{program, prepare, server.command, server.ready}, placeholder) ||
           any_mentions(std::views::values(run_environment), placeholder) ||
           (venue && any_mentions(std::array{venue->via, venue->build}, placeholder)) ||
           shell::mentions(run_folder.native(), placeholder);
}

bool BenchmarkSpec::uses(const std::string& placeholder) const {
    return shell::mentions(input.native(), placeholder) ||
           std::ranges::any_of(sides, [&](const SideSpec& side) { return side.uses(placeholder); });
}

double RowSpec::threshold_for(const BenchmarkId& id, const Metric& metric, double by_default,
                              double level) const {
    double share = threshold.share.value_or(by_default);
    for (const ThresholdRule& rule : thresholds) {
        if (rule.rows.takes(id, metric.name)) share = rule.threshold.share.value_or(share);
    }
    return share_at(level, share, least_amount_for(id, metric));
}

double RowSpec::least_amount_for(const BenchmarkId& id, const Metric& metric) const {
    double amount = threshold.amount_in(metric.unit).value_or(0);
    for (const ThresholdRule& rule : thresholds) {
        if (rule.rows.takes(id, metric.name)) amount = rule.threshold.amount_in(metric.unit).value_or(amount);
    }
    return amount;
}

double RowSpec::margin_for(double row_threshold) const {
    return std::min(margin.value_or(default_margin * row_threshold), row_threshold);
}

VariantParams::VariantParams(const Params& params) {
    if (const auto cache = params.find(cache_name); cache != params.end()) {
        cold = cache->second == "cold";
        if (!cold && cache->second != "hot") {
            throw OptionError(Place::of_option(option::param.name, "cache"), "unknown value '{}'; {}",
                              cache->second, suggest(cache->second, {"hot", "cold"}));
        }
    }
    if (const auto count = params.find(devices_name); count != params.end()) {
        constexpr std::size_t most_devices = 256;
        devices = parse_count(count->second, Place::of_option(option::param.name, devices_name), 1);
        if (devices > most_devices)
            throw OptionError(Place::of_option(option::param.name, "devices"),
                              "{} is too many; give at most {}", devices, most_devices);
    }
}

}  // namespace regress::settings
