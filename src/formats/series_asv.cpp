// One file of asv's results folder: one commit, on one machine, in one environment.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "formats/readers.hpp"
#include "formats/series.hpp"
#include "results/direction.hpp"
#include "results/units.hpp"
#include "stats/summary.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

// A machine's name is the user's choice, and in CI often one for all runners, so the CPU counts too.
std::string asv_platform(const JsonValue& json) {
    Params facts = json.texts_at("params");
    std::string environment = json.text_at("env_name");
    if (environment.empty()) {
        environment = json.has("python") ? "py" + json.text_at("python") : "";
        for (const auto& [package, version] : json.texts_at("requirements"))
            environment += fmt::format("-{}{}", package, version);
    }
    std::vector<std::string> parts{facts["machine"], facts["cpu"], environment};
    std::erase(parts, "");
    return join(parts, ", ");
}

// For each function, a digest of its code.
Params asv_versions(const JsonValue& json) {
    Params versions = json.texts_at("benchmark_version");
    const std::vector<JsonValue> titles = json.items_at("result_columns");
    const auto column =
        static_cast<std::size_t>(std::ranges::find(titles, "version", &JsonValue::text) - titles.begin());
    if (column == titles.size()) return versions;
    for (const JsonValue& result : json.members_at("results")) {
        const std::vector<JsonValue> cells = result.is_list() ? result.items() : std::vector<JsonValue>();
        if (column < cells.size() && cells[column].is_text())
            versions[std::string(result.key())] = cells[column].text();
    }
    return versions;
}

// Only the catalog knows in what a track_ function counts.
void apply_asv_unit(const std::string& written, HistorySeries& series) {
    static const Params known{{"seconds", "s"}, {"bytes", "B"}, {"unit", ""}};
    const std::string unit = known.contains(written) ? known.at(written) : written;
    if (unit.empty()) return;
    const Direction direction = direction_of({unit}, series.id.subject);
    series.metric.unit = conversion(unit, "s") ? "s" : unit;
    series.metric.better = direction.better;
    series.is_direction_assumed = direction.is_assumed;
    series.points.front().value *= conversion(unit, "s").value_or(1);
}

}  // namespace

Params read_asv_units(const JsonValue& catalog) {
    Params units;
    for (const JsonValue& benchmark : catalog.members()) {
        if (benchmark.has("unit")) units.emplace(benchmark.key(), benchmark.text_at("unit"));
    }
    return units;
}

std::vector<HistorySeries> read_asv_points(const JsonValue& json, const Params& units) {
    SuiteResults suite;
    read_asv(json, suite);
    const std::string platform = asv_platform(json);
    const std::string commit = json.at("commit_hash").text();
    const auto time = static_cast<std::int64_t>(json.at("date").count() / 1000);
    Params versions = asv_versions(json);
    std::vector<HistorySeries> found;
    for (const Reported& benchmark : suite.benchmarks()) {
        const std::string& name = benchmark.identity.name;
        const std::string function = name.substr(0, name.find('('));
        if (!benchmark.error.empty())
            found.push_back({{name},
                             {"wall", "s"},
                             platform,
                             {{commit, std::nan(""), time, "asv failure", versions[function]}}});
        if (benchmark.columns.empty() || benchmark.columns.front().samples.empty()) continue;
        const Column& column = benchmark.columns.front();
        const double value = stats::median(column.samples);
        // asv overwrites a commit's file, so only the value tells a later run from the one that was imported.
        const HistoryPoint point{commit, value, time, fmt::format("asv {}", value), versions[function]};
        HistorySeries& series = found.emplace_back(
            HistorySeries{{name}, column.metric, platform, {point}, column.is_direction_assumed});
        if (column.metric.unit.empty() && units.contains(function))
            apply_asv_unit(units.at(function), series);
    }
    return found;
}

}  // namespace regress::formats
