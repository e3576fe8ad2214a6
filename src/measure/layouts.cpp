#include "measure/layouts.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>
#include "measure/metrics.hpp"
#include "results/units.hpp"
#include "util/errors.hpp"
#include "util/strings.hpp"

namespace regress::measure {

LayoutPlan plan_layouts(SideRunner& a, SideRunner& b, std::size_t asked) {
    constexpr double always_quick = 0.25;
    constexpr double fewest_layouts = 3;
    constexpr double most_slow_layouts = 24;
    constexpr double most_pairs_each = 12;
    constexpr double seconds_of_pairs = 30;  // at least, for all layouts together
    double link = 0;
    double layouts = most_slow_layouts;
    for (SideRunner* side : {&a, &b}) {
        const Layouts::Survey& survey = side->layouts->survey(*side);
        if (!survey.obstacle.empty()) return {survey.obstacle};
        link = std::max(link, survey.seconds);
        layouts = std::min(layouts, std::floor(survey.most_seconds / survey.seconds));
    }
    const double run = std::max({a.longest_run, b.longest_run, 1e-6});
    const bool is_quick = link <= std::max(always_quick, 2 * run);
    if (asked == 0 && is_quick) return {.is_quick = true};
    if (asked > 0) layouts = static_cast<double>(asked);
    if (asked == 0 && layouts < fewest_layouts)
        return {fmt::format("one link takes {}", format_duration(link))};
    const double pairs_each =
        std::clamp(std::max(link, seconds_of_pairs / (2 * layouts)) / run, 1.0, most_pairs_each);
    return {"", {static_cast<std::size_t>(layouts), static_cast<std::size_t>(pairs_each)}, is_quick};
}

LayoutScope::LayoutScope(SideRunner& a, SideRunner& b, stats::LayoutDesign design, std::size_t pairs_so_far,
                         Sampler& sampler)
    : a_(&a), b_(&b) {
    process::Substitutes of_a;
    const auto draw = [&] {
        const bool is_new = pairs_so_far % design.pairs_each == 0;
        of_a = a.layouts->draw(is_new);
        b.substitutes = b.layouts->draw(is_new);
    };
    // A fixed number of links has its own limit, as builds have. Any other must end with the budget.
    if (design.layouts > 0) {
        draw();
    } else {
        sampler.spend_time_on(draw);
    }
    a.substitutes = std::move(of_a);
}

LayoutScope::~LayoutScope() {
    a_->substitutes.clear();
    b_->substitutes.clear();
}

bool depends_on_layout(const Row& row) {
    const auto is_exact = [](const std::optional<Series>& side) {
        return side && side->samples.size() > 1 &&
               std::ranges::adjacent_find(side->samples, std::not_equal_to()) == side->samples.end();
    };
    const std::string& metric = row.metric.name;
    return metric != metrics::instructions && metric != metrics::build && metric != metrics::failures &&
           row.metric.unit != "B" && row.id.device == host_device && !(is_exact(row.a) && is_exact(row.b));
}

bool may_be_layout(const Row& row) {
    const bool differs =
        row.result.change == Change::up || row.result.change == Change::down || row.result.looks_regressed;
    return differs && !row.result.some_runs_only && depends_on_layout(row) &&
           std::abs(std::log(row.result.ratio.value_or(0))) < std::log1p(reach_of_layout);
}

std::string unchecked_layout_note(const std::string& obstacle) {
    return fmt::format(
        "A change under {:.0f}% can come from code layout alone. That was not ruled out, as {}.",
        100 * reach_of_layout, obstacle);
}

std::string only_layout_note(const std::string& subject, double as_built, std::size_t layouts) {
    return fmt::format("As built, {} differs by {}. That is code layout: it did not hold over {}.", subject,
                       format_ratio(as_built, std::nullopt), count_of(layouts, "layout"));
}

}  // namespace regress::measure
