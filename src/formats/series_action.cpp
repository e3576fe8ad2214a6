// What github-action-benchmark stores: for each named suite, a list of runs in the order in which they ended.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "formats/series.hpp"
#include "formats/series_set.hpp"
#include "results/direction.hpp"
#include "results/units.hpp"
#include "util/regex.hpp"

namespace regress::formats {
namespace {

// The action calls all of JMH's and Go's units better low, throughputs too, so only a custom tool is
// believed. That has one direction for a whole suite, even for one with both times and rates.
Direction direction_for_tool(const std::string& tool, const std::string& unit, bool goes_both_ways) {
    const Direction own = direction_of({unit});
    if ((tool != "customBiggerIsBetter" && tool != "customSmallerIsBetter") ||
        (goes_both_ways && !own.is_assumed))
        return own;
    const Better stated = tool == "customBiggerIsBetter" ? Better::higher : Better::lower;
    return {stated, !own.is_assumed && own.better != stated};
}

bool units_go_both_ways(const JsonValue& runs) {
    std::set<std::string> units;
    for (const JsonValue& run : runs.items()) {
        for (const JsonValue& bench : run.at("benches").items()) units.insert(bench.text_at("unit"));
    }
    std::set<Better> ways;
    for (const std::string& unit : units) {
        if (const Direction direction = direction_of({unit}); !direction.is_assumed)
            ways.insert(direction.better);
    }
    return ways.size() > 1;
}

class ActionSuite {
public:
    // The action's default name says nothing.
    explicit ActionSuite(const JsonValue& runs)
        : prefix_(runs.key() == "Benchmark" ? "" : std::string(runs.key()) + "/"),
          goes_both_ways_(units_go_both_ways(runs)) {}

    void add_run(const JsonValue& run, SeriesSet& all) {
        const std::string tool = run.text_at("tool");
        // A commit's own timestamp is its author's, or for a pull request that of the repository.
        const std::uint64_t milliseconds = run.at("date").count();
        HistoryPoint point{.commit = run.at("commit").at("id").text(),
                           .time = static_cast<std::int64_t>(milliseconds / 1000),
                           .job = fmt::format("action {}", milliseconds)};
        std::map<std::string, std::size_t> counts;
        std::set<std::string> repeats;
        for (const JsonValue& bench : run.at("benches").items()) {
            std::string name = bench.at("name").text();
            std::string unit = bench.text_at("unit");
            // A Go benchmark with several metrics has the rest of its line for a unit. Then each metric
            // follows as "name - unit", the first one too.
            static const Regex rest_of_line(R"(\A(\S+/op)\s+[\d.]+\s)");
            if (const Regex::Groups found = rest_of_line.match_start(unit); !found.empty()) {
                unit.resize(found[1].size());
                repeats.insert(fmt::format("{} - {}", name, unit));
            } else if (repeats.erase(name) > 0) {
                continue;
            }
            if (const std::size_t count = ++counts[name]; count > 1) name += fmt::format(" #{}", count);
            // A NaN is written as null.
            const auto value = bench.find("value");
            point.value = value ? value->measurement() : std::nan("");
            if (!std::isfinite(point.value)) point.value = std::nan("");
            all.add(series_of(name, unit, direction_for_tool(tool, unit, goes_both_ways_), point));
        }
    }

private:
    // A unit that cannot be converted to an earlier one measures something else, and names its metric.
    HistorySeries series_of(const std::string& name, const std::string& unit, Direction direction,
                            HistoryPoint point) {
        std::vector<std::string>& units = units_[name];
        auto known = std::ranges::find_if(
            units, [&](const std::string& each) { return conversion(unit, each).has_value(); });
        if (known == units.end()) known = units.insert(known, conversion(unit, "s") ? "s" : unit);
        point.value *= conversion(unit, *known).value_or(1);
        const std::string metric = known == units.begin() ? "value" : *known;
        return {.id = {prefix_ + name},
                .metric = {*known == "s" ? "wall" : metric, *known, direction.better},
                .points = {std::move(point)},
                .is_direction_assumed = direction.is_assumed};
    }

    std::string prefix_;
    bool goes_both_ways_;
    std::map<std::string, std::vector<std::string>> units_;
};

}  // namespace

std::optional<std::string> json_of_history(std::string_view text) {
    static const Regex start(R"(\A\s*(?:window\.BENCHMARK_DATA\s*=\s*)?\{)");
    const Regex::Groups found = start.match_start(text);
    if (found.empty()) return std::nullopt;
    std::string json(text.substr(0, text.find_last_not_of("; \t\n") + 1));
    // Blanked and not cut off, so that errors have the right line.
    std::replace_if(
        json.begin(), json.begin() + static_cast<std::ptrdiff_t>(found[0].size() - 1),
        [](char each) { return each != '\n'; }, ' ');
    return json;
}

std::vector<HistorySeries> read_action_series(const JsonValue& json) {
    SeriesSet all;
    for (const JsonValue& runs : json.at("entries").members()) {
        ActionSuite suite(runs);
        for (const JsonValue& run : runs.items()) suite.add_run(run, all);
    }
    return std::move(all).take();
}

}  // namespace regress::formats
