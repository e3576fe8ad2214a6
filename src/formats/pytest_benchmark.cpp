#include <algorithm>
#include <cmath>

#include "formats/readers.hpp"

namespace regress::formats {
namespace {

Params pytest_machine(const JsonValue& info) {
    const JsonValue cpu = info.has("cpu") ? info.at("cpu") : info;
    return {{"cpu", cpu.text_at(cpu.has("brand_raw") ? "brand_raw" : "brand")},
            {"cores", cpu.text_at("count")},
            {"host", info.text_at("node")},
            {"system", info.text_at("system") + " " + info.text_at("release")},
            {"python", info.text_at("python_version")}};
}

void add_pytest_stats(const JsonValue& stats, Reported& benchmark) {
    const std::vector<JsonValue> rounds = stats.items_at("data");
    // People cut these long lists by hand, and what is left of one is no fair sample.
    if (std::to_string(rounds.size()) == stats.text_at("rounds") &&
        std::ranges::all_of(rounds, &JsonValue::is_number)) {
        for (const JsonValue& round : rounds) benchmark.add("wall", round.measurement(), "s");
    } else {
        benchmark.add("wall", stats.at(stats.has("median") ? "median" : "mean").measurement(), "s");
        if (stats.has("stddev") && stats.has("mean") && stats.has("rounds"))
            benchmark.state_error("wall", stats.at("stddev").measurement() / stats.at("mean").measurement() /
                                              std::sqrt(stats.at("rounds").measurement()));
    }
    for (const char* statistic : {"min", "mean", "max"}) {
        if (const auto value = stats.find(statistic)) benchmark.add(statistic, value->measurement(), "s");
    }
    if (const auto rate = stats.find("ops")) benchmark.add("ops", rate->measurement(), "ops/s");
}

}  // namespace

void read_pytest(const JsonValue& json, SuiteResults& suite) {
    for (const JsonValue& record : records_with(json, "benchmarks", "stats")) {
        const std::string name = record.at("name").text();
        const std::string full_name = record.text_at("fullname");
        const bool has_path = full_name.ends_with("::" + name);
        Reported& benchmark = suite.again(
            {name, has_path ? full_name.substr(0, full_name.size() - name.size() - 2) : full_name});
        add_pytest_stats(record.at("stats"), benchmark);
        for (const JsonValue& extra : record.members_at("extra_info")) {
            if (extra.is_number()) benchmark.add(extra.key(), extra.measurement(), "");
        }
    }
    if (json.has("machine_info")) suite.machine = pytest_machine(json.at("machine_info"));
}

}  // namespace regress::formats
