#include "plan/choose_metrics.hpp"

#include <algorithm>

#include "process/counted_launch.hpp"
#include "results/direction.hpp"
#include "results/metrics.hpp"
#include "results/units.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/spelling.hpp"

namespace regress::plan {
namespace {

using metrics::Source;

// What a cluster's nodes can count, only they can tell.
void require_counter(const Metric& metric, const process::Executor& executor) {
    if (!metrics::is_count(metric) || !executor.is_here()) return;
    const std::string obstacle = process::obstacle_to(
        metric.name == metrics::cycles ? process::Counting::cycles_too : process::Counting::instructions);
    if (!obstacle.empty())
        throw OptionError(option::metric, "'{}' cannot be counted: {}", metric.name, obstacle);
}

std::vector<Metric> pick_metrics(const std::vector<std::string>& names, const std::vector<Metric>& offered,
                                 const process::Executor& executor) {
    std::vector<Metric> chosen;
    for (const std::string& name : names) {
        const auto found = std::ranges::find(offered, name, &Metric::name);
        if (found == offered.end())
            throw OptionError(option::metric, "unknown metric '{}'; {}", name,
                              suggest(name, names_of(offered)));
        require_counter(*found, executor);
        if (!contains(chosen, *found)) chosen.push_back(*found);
    }
    return chosen;
}

void require_usable(const settings::BenchmarkSpec& spec) {
    const std::vector<std::string>& names = spec.rows.metrics;
    if (contains(names, "size") || contains(names, metrics::size_prefix))
        throw OptionError(option::metric, "'size' needs a file or a folder; write it like size:build/app");
    if (contains(names, metrics::build) && spec.sides.front().build.command.empty())
        throw OptionError(option::metric, "'build' has no build to time; give --build too");
    if (spec.rows.same_output &&
        (contains(names, metrics::failures) || names == std::vector<std::string>{metrics::build}))
        throw OptionError(option::same_output, " has no output to compare with --metric {}; leave it out",
                          names.front());
    if (contains(names, metrics::failures) && (names.size() > 1 || !spec.sides.front().extracts.empty()))
        throw OptionError(
            option::metric,
            "'failures' stands alone, as a run that fails has no other values; leave the others out");
}

std::vector<Metric> directed(std::vector<Metric> offered, const settings::RowSpec& rows) {
    for (Metric& metric : offered) metric.better = rows.better.value_or(metric.better);
    return offered;
}

}  // namespace

std::vector<Metric> metrics_for_command(const settings::BenchmarkSpec& spec,
                                        const process::Executor& executor) {
    const settings::RowSpec& rows = spec.rows;
    const settings::SideSpec& side = spec.sides.front();
    std::vector<Metric> offered =
        metrics::given_by({Source::process, Source::counter, Source::clean_build, Source::exit_status});
    // A suite's own metrics are known only once it has run.
    if (rows.harness) return {offered.front()};

    require_usable(spec);
    std::vector<std::string> names = rows.metrics;

    for (const std::string& name : names) {
        if (name.starts_with(metrics::size_prefix) && name != metrics::size_prefix)
            offered.push_back({name, "B"});
    }
    if (side.extracts.empty()) {
        if (names.empty()) names.emplace_back(metrics::wall);
        return pick_metrics(names, directed(offered, rows), executor);
    }
    BetterOption better(rows.better);
    for (const auto& each : side.extracts) better.add_row(direction_of({each.unit, each.metric}));
    for (const auto& [pattern, name, unit, take, stop_after] : side.extracts) {
        if (contains(offered, name, &Metric::name))
            throw OptionError(option::extract,
                              "another metric is called '{}' too; give the group another name", name);
        offered.push_back({name, seconds_in(unit) ? "s" : unit, better.for_row(direction_of({unit, name}))});
        names.push_back(name);
    }
    return pick_metrics(names, offered, executor);
}

std::vector<Metric> metrics_for_variant(const settings::RowSpec& rows, const process::Executor& executor,
                                        const measure::FamilyInfo& family, const measure::Case& chosen,
                                        bool on_host) {
    std::vector<Metric> offered = metrics::given_by({Source::process, Source::counter});
    offered.push_back({metrics::device, "s"});
    const std::string items = chosen.images > 0 ? "img" : "calls";
    offered.push_back(
        {metrics::throughput, (chosen.item_unit.empty() ? items : chosen.item_unit) + "/s", Better::higher});
    for (const auto& [name, unit, is_higher_better] : family.counters)
        offered.push_back({name, unit, is_higher_better ? Better::higher : Better::lower});

    std::vector<std::string> names = rows.metrics;
    if (names.empty()) {
        names.emplace_back(chosen.images > 0 ? metrics::throughput : metrics::wall);
        if (!on_host && chosen.uses_device) names.emplace_back(metrics::device);
    }
    return pick_metrics(names, directed(offered, rows), executor);
}

}  // namespace regress::plan
