// The CSV layouts of harnesses.
#include "formats/readers.hpp"
#include "formats/table_model.hpp"

namespace regress::formats {
namespace {

std::optional<TableModel> jmh_model(const CsvTitles& titles) {
    if (!titles.has({"benchmark", "mode", "score", "unit"})) return std::nullopt;

    // The title's "99.9%" is written as the locale has it.
    const std::map<std::size_t, std::string> errors = titles.after("score_error");
    TableModel model{.name = titles["benchmark"],
                     .scope = titles["mode"],
                     .params = titles.after("param:_"),
                     .values = {{titles["score"], "value", "", titles["unit"]}}};
    if (!errors.empty()) model.values.front().error = {errors.begin()->first, standard_errors_in_jmh_error};
    model.params[titles["threads"]] = "threads";
    return model;
}

std::optional<TableModel> operator_benchmark_model(const CsvTitles& titles) {
    if (!titles.has({"case_name", "execution_time"})) return std::nullopt;
    return TableModel{.name = titles["case_name"],
                      .scope = titles["run_backward"],
                      .values = {{titles["execution_time"], "wall", "us"},
                                 {titles["peak_memory_(kb)"], "peak memory", "KB"},
                                 {titles["memory_bandwidth_(gb/s)"], "memory bandwidth", "GB/s"}}};
}

// The speed-up is over eager mode in the same run, so it would hide a slowdown of both.
std::optional<TableModel> dynamo_model(const CsvTitles& titles) {
    if (!titles.has({"dev", "name", "batch_size", "speedup"})) return std::nullopt;
    return TableModel{.name = titles["name"],
                      .device = titles["dev"],
                      .params = {{titles["batch_size"], "batch_size"}},
                      .values = {{titles["abs_latency"], "abs_latency", "ms"},
                                 {titles["speedup"], "speedup", ""},
                                 {titles["compilation_latency"], "compilation_latency", "s"},
                                 {titles["eager_peak_mem"], "eager_peak_mem", "GB"},
                                 {titles["dynamo_peak_mem"], "dynamo_peak_mem", "GB"}},
                      .fails_with_zero = true};
}

// Its "error %" holds a fraction.
std::optional<TableModel> nanobench_model(const CsvTitles& titles) {
    if (!titles.has({"title", "name", "batch", "elapsed"})) return std::nullopt;
    TableModel model{.name = titles["name"],
                     .scope = titles["title"],
                     .values = {{titles["elapsed"], "wall", "s"},
                                {titles["instructions"], "instructions", ""},
                                {titles["branch_misses"], "branch misses", ""}},
                     .divisor = titles["batch"]};
    model.values.front().error = {.place = titles["error_%"], .is_relative = true};
    return model;
}

// raw.csv has a row for each sample. Its "value" is a parameter.
std::optional<TableModel> criterion_model(const CsvTitles& titles) {
    if (!titles.has({"group", "sample_measured_value", "iteration_count"})) return std::nullopt;
    return TableModel{.name = titles["group"],
                      .params = {{titles["function"], "function"}, {titles["value"], "value"}},
                      .values = {{titles["sample_measured_value"], "wall", "ns", titles["unit"]}},
                      .divisor = titles["iteration_count"]};
}

// Its settings and parameters stand before the mean, under any titles. Its error is half of a 99.9% interval,
// as JMH's is.
std::optional<TableModel> benchmark_dotnet_model(const CsvTitles& titles) {
    if (!titles.has({"method", "mean", "error"}) || titles["method"] > titles["mean"]) return std::nullopt;
    TableModel model{
        .name = titles["method"],
        .values = {
            {titles["mean"], "value"}, {titles["median"], "Median"}, {titles["allocated"], "Allocated"}}};
    model.values.front().error = {titles["error"], standard_errors_in_jmh_error};
    std::vector<TraitColumn>& traits = model.traits.emplace();
    for (std::size_t at = titles["mean"]; at-- > 0;) {
        if (at != model.name) traits.push_back({at});
    }
    return model;
}

std::optional<TableModel> hyperfine_model(const CsvTitles& titles) {
    if (!titles.has({"command", "mean", "stddev", "median", "user", "system"})) return std::nullopt;
    TableModel model{.name = titles["command"],
                     .params = titles.after("parameter_"),
                     .values = {{titles["median"], "value", "s"}}};
    model.values.front().error = {titles["stddev"], standard_errors_in_a_deviation};
    for (const char* title : {"mean", "user", "system", "min", "max"})
        model.values.push_back({titles[title], title, "s"});
    return model;
}

// Version 2 has a unit and five statistics for each metric, the main one first.
std::optional<TableModel> hyperfine_2_model(const CsvTitles& titles) {
    constexpr std::string_view suffix = "_median";
    TableModel model{.name = titles["command"], .params = titles.after("parameter_")};
    for (const std::string& title : titles.plain()) {
        if (!title.ends_with(suffix)) continue;
        const std::string name = title.substr(0, title.size() - suffix.size());
        if (!titles.has({"command", name + "_unit", name + "_stddev"})) continue;
        const bool is_count = !name.starts_with("time_") && !name.starts_with("memory_");
        model.values.push_back({titles[title], hyperfine_metric(name), "", titles[name + "_unit"], is_count});
        model.values.back().error = {titles[name + "_stddev"], standard_errors_in_a_deviation};
    }
    return model.values.empty() ? std::nullopt : std::optional(model);
}

}  // namespace

std::optional<TableModel> known_model(const CsvRow& titles) {
    const CsvTitles known(titles);
    for (const auto& [harness, model_of] : {std::pair("jmh", &jmh_model),
                                            {"pytorch", &operator_benchmark_model},
                                            {"pytorch", &dynamo_model},
                                            {"nanobench", &nanobench_model},
                                            {"criterion", &criterion_model},
                                            {"benchmarkdotnet", &benchmark_dotnet_model},
                                            {"hyperfine", &hyperfine_model},
                                            {"hyperfine", &hyperfine_2_model}}) {
        std::optional<TableModel> model = model_of(known);
        if (!model) continue;
        model->harness = harness;
        model->params.erase(no_column);
        std::erase_if(model->values, [](const ValueColumn& value) { return value.place == no_column; });
        return model;
    }
    return std::nullopt;
}

}  // namespace regress::formats
