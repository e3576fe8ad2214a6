#include "measure/layouts.hpp"

#include <algorithm>
#include <cmath>
#include "results/metrics.hpp"
#include "results/units.hpp"
#include "util/ranges.hpp"

namespace regress::measure {

namespace {

double longest_run_of(const SideRunner& a, const SideRunner& b) {
    return std::max({a.longest_run, b.longest_run, 1e-6});
}

double seconds_of_a_quick_link(const SideRunner& a, const SideRunner& b) {
    constexpr double always_quick = 0.25;
    return std::max(always_quick, 2 * longest_run_of(a, b));
}

// A printed number that never varies is no time, and may be the size of the very file that would be padded.
bool prints_exact_values(const std::vector<MetricSpec>& specs, SideRunner& side, Sampler& sampler) {
    constexpr int repeats = 2;
    for (int count = 0; count < repeats; ++count) {
        const Values before = side.latest;
        const auto is_exact = [&](const MetricSpec& spec) {
            return !minds_layout(spec) || (before.contains(spec.key) && side.latest.contains(spec.key) &&
                                           before.at(spec.key) == side.latest.at(spec.key));
        };
        if (!sampler.single(side) || !std::ranges::all_of(specs, is_exact)) return false;
    }
    return true;
}

}  // namespace

bool can_vary_layouts(const std::vector<MetricSpec>& specs, SideRunner& a, SideRunner& b, Sampler& sampler) {
    // A layout takes the place of the build's own files, so it cannot serve several runs at once.
    if (!a.layouts || std::ranges::none_of(specs, minds_layout) || !a.layouts->is_apart_from(*b.layouts) ||
        !sampler.runs_one_at_a_time() || a.runner->batches_with(*a.runner))
        return false;
    const double quick = seconds_of_a_quick_link(a, b);
    if (!a.layouts->links_within(quick, a) || !b.layouts->links_within(quick, b)) return false;
    const auto is_timed = [](const MetricSpec& spec) { return minds_layout(spec) && !spec.is_printed; };
    return std::ranges::any_of(specs, is_timed) || !prints_exact_values(specs, b, sampler);
}

CheckPlan plan_check(const std::vector<MetricSpec>& specs, SideRunner& a, SideRunner& b) {
    constexpr double fewest_layouts = 3;
    constexpr double most_slow_layouts = 24;
    constexpr double most_pairs_each = 12;
    constexpr double seconds_of_pairs = 30;  // at least, for all layouts together
    if (!a.layouts) return {Obstacle{"only what --build links can be linked again"}};
    double link = 0;
    double layouts = most_slow_layouts;
    for (SideRunner* side : {&a, &b}) {
        const Layouts::Survey& survey = side->layouts->survey(*side);
        if (survey.obstacle) return {survey.obstacle};
        link = std::max(link, survey.seconds);
        layouts = std::min(layouts, std::floor(survey.most_seconds / survey.seconds));
    }
    const std::optional<std::size_t> asked = specs.front().layouts;
    if (!asked && link <= seconds_of_a_quick_link(a, b)) return {};
    if (!asked && layouts < fewest_layouts) return {Obstacle{"one link takes " + format_duration(link)}};
    if (asked) layouts = static_cast<double>(*asked);
    const double pairs_each = std::clamp(
        std::max(link, seconds_of_pairs / (2 * layouts)) / longest_run_of(a, b), 1.0, most_pairs_each);
    return {.design = {static_cast<std::size_t>(layouts), static_cast<std::size_t>(pairs_each)}};
}

LayoutScope::LayoutScope(SideRunner& a, SideRunner& b, std::optional<stats::LayoutDesign> design,
                         std::size_t number, Sampler& sampler)
    : a_(&a), b_(&b) {
    if (!design || !sampler.budget().affords(2)) return;
    process::Substitutes of_a;
    const auto draw = [&] {
        const bool is_new = number % design->pairs_each == 0;
        of_a = a.layouts->draw(is_new);
        if (&a != &b) b.substitutes = b.layouts->draw(is_new);
    };
    // A fixed number of links has its own limit, as builds have. Any other must end with the budget.
    if (design->layouts > 0) {
        draw();
    } else {
        sampler.budget().spend_time_on(draw);
    }
    a.substitutes = std::move(of_a);
}

LayoutScope::~LayoutScope() {
    a_->substitutes.clear();
    b_->substitutes.clear();
}

bool minds_layout(const MetricSpec& spec) {
    return spec.layouts != 0U && spec.id.device == host_device && metrics::depends_on_layout(spec.metric);
}

bool may_be_layout(const Row& row) {
    const auto is_exact = [](const std::optional<Series>& side) {
        return side && side->samples.size() > 1 &&
               std::ranges::adjacent_find(side->samples, std::not_equal_to()) == side->samples.end();
    };
    const bool differs =
        row.result.change == Change::up || row.result.change == Change::down || row.result.looks_regressed;
    return differs && !row.result.some_runs_only && !(is_exact(row.a) && is_exact(row.b)) &&
           std::abs(std::log(row.result.ratio.value_or(0))) < std::log1p(percent_within_layout / 100.0);
}

void judge_over_layouts(Row& row, const stats::LayoutTest& test, std::span<const stats::Pair> as_built) {
    const bool seemed_worse = row.verdict == Verdict::regressed || row.result.looks_regressed;
    row.layouts = {test.layouts(), stats::layout_spread(test.pairs(), as_built), row.result.ratio};
    row.is_layout_unchecked = false;
    row.result = test.result();
    row.verdict = verdict_for(row.result.change, row.metric.better);
    // Too few layouts must not let a slowdown pass.
    row.result.looks_regressed = row.verdict == Verdict::inconclusive && seemed_worse &&
                                 !test.speaks_against(row.layouts->as_built.value_or(1));
    row.a = Series{transformed(test.pairs(), &stats::Pair::a), row.a.value_or(Series()).counters};
    row.b = Series{transformed(test.pairs(), &stats::Pair::b), row.b.value_or(Series()).counters};
}

}  // namespace regress::measure
