// The JSON of Python's harnesses: pyperf, pytest-benchmark and asv.
#include <algorithm>
#include <cmath>

#include "formats/readers.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

void add_pyperf_run(const JsonValue& run, const std::string& unit, Reported& benchmark) {
    const bool is_time = unit.empty() || unit == "second";
    for (const JsonValue& value : run.at("values").items())
        benchmark.add(is_time ? "wall" : "value", value.measurement(), is_time ? "s" : unit);
    if (benchmark.columns.empty() || !run.has("metadata")) return;
    if (const auto memory = run.at("metadata").find("mem_max_rss"))
        benchmark.add("rss", memory->measurement(), "B");
}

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

using AsvColumns = std::map<std::string, std::vector<JsonValue>>;

AsvColumns columns_of_result(const JsonValue& result, const std::vector<JsonValue>& names) {
    AsvColumns columns;
    const auto add = [&](std::string name, const JsonValue& cell) {
        columns[std::move(name)] = cell.is_list() ? cell.items() : std::vector{cell};
    };
    if (result.is_object()) {
        for (const JsonValue& member : result.members()) add(std::string(member.key()), member);
    } else if (result.is_list()) {
        const std::vector<JsonValue> cells = result.items();
        for (std::size_t at = 0; at < std::min(cells.size(), names.size()); ++at)
            add(names[at].text(), cells[at]);
    } else {
        add("result", result);
    }
    return columns;
}

// The results come in the order of the parameters' product, with the last parameter varying fastest.
std::string arguments_at(std::size_t index, const std::vector<JsonValue>& params) {
    std::vector<std::string> arguments;
    for (std::size_t at = params.size(); at-- > 0;) {
        const std::vector<JsonValue> values =
            params[at].is_list() ? params[at].items() : std::vector<JsonValue>();
        if (values.empty()) continue;
        arguments.insert(arguments.begin(), values[index % values.size()].text());
        index /= values.size();
    }
    return arguments.empty() ? "" : "(" + join(arguments, ", ") + ")";
}

// The file has no units. They follow from how the function's name starts.
std::pair<const char*, const char*> metric_and_unit_of(std::string_view name) {
    static const Regex time(R"((?:\A|\.)(?:time|timeraw|Time)[_A-Z][^.]*\z)");
    static const Regex memory(R"((?:\A|\.)(?:mem|peakmem|Mem|PeakMem)[_A-Z][^.]*\z)");
    if (time.is_in(name)) return {"wall", "s"};
    return memory.is_in(name) ? std::pair("memory", "B") : std::pair("value", "");
}

void add_asv_result(AsvColumns& columns, std::size_t index, std::string_view name, Reported& benchmark) {
    const auto cell = [&](const char* column) {
        return index < columns[column].size() ? std::optional(columns[column][index]) : std::nullopt;
    };
    const JsonValue& result = columns["result"][index];
    // Null is a failure, and NaN a benchmark that was skipped.
    if (!result.is_number()) benchmark.error = "it failed";
    if (std::isnan(result.measurement())) return;
    const auto [metric, unit] = metric_and_unit_of(name);
    if (const auto samples = cell("samples"); samples && samples->is_list()) {
        for (const JsonValue& sample : samples->items()) benchmark.add(metric, sample.measurement(), unit);
    }
    if (benchmark.columns.empty()) benchmark.add(metric, result.measurement(), unit);
    constexpr double width_of_99_percent = 2 * 2.576;
    const auto low = cell("stats_ci_99_a");
    const auto high = cell("stats_ci_99_b");
    if (low && high)
        benchmark.state_error(
            metric, (high->measurement() - low->measurement()) / width_of_99_percent / result.measurement());
}

// A digest of the benchmark's source, or what its author set.
std::string asv_version(AsvColumns& columns, const JsonValue& json, std::string_view name) {
    if (const std::vector<JsonValue>& cell = columns["version"]; !cell.empty())
        return cell.front().is_text() ? cell.front().text() : "";
    return json.has("benchmark_version") ? json.at("benchmark_version").text_at(name) : "";
}

}  // namespace

void read_pyperf(const JsonValue& json, SuiteResults& suite) {
    for (const JsonValue& record : records_with(json, "benchmarks", "runs")) {
        // What all benchmarks share is moved up to the file's own metadata.
        Params metadata = record.texts_at("metadata");
        metadata.merge(json.texts_at("metadata"));
        if (metadata["name"].empty()) record.reject("a benchmark with a name in its metadata");
        Reported& benchmark = suite.again({metadata["name"]});
        // Calibration runs have warm-ups only.
        for (const JsonValue& run : record.at("runs").items()) {
            if (run.has("values")) add_pyperf_run(run, metadata["unit"], benchmark);
        }
        suite.machine = {{"cpu", metadata["cpu_model_name"]},
                         {"cores", metadata["cpu_count"]},
                         {"host", metadata["hostname"]},
                         {"system", metadata["platform"]},
                         {"python", metadata["python_version"]}};
    }
}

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

// airspeed velocity's results for one commit. In version 2 each is a list, whose columns the file names.
void read_asv(const JsonValue& json, SuiteResults& suite) {
    if (!json.has("commit_hash") || !json.has("results")) return;
    const std::vector<JsonValue> names = json.items_at("result_columns");
    for (const JsonValue& result : json.members_at("results")) {
        AsvColumns columns = columns_of_result(result, names);
        for (std::size_t index = 0; index < columns["result"].size(); ++index) {
            const std::string name = std::string(result.key()) + arguments_at(index, columns["params"]);
            Reported& benchmark = suite.another({name});
            add_asv_result(columns, index, result.key(), benchmark);
            benchmark.version = asv_version(columns, json, result.key());
        }
    }
    suite.commits = {json.text_at("commit_hash")};
    if (const auto machine = json.find("params")) {
        for (const char* fact : {"machine", "cpu", "os", "python"})
            suite.machine[fact] = machine->text_at(fact);
    }
}

}  // namespace regress::formats
