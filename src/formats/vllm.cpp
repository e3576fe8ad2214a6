// What `vllm bench serve` saves as JSON, or prints. Each run becomes a record, and so a row of a table.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "formats/json_records.hpp"
#include "formats/readers.hpp"
#include "formats/requests.hpp"
#include "results/units.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

std::string vllm_key(const std::string& label) {
    static const std::map<std::string, std::string> keys{{"successful_requests", "completed"},
                                                         {"failed_requests", "failed"},
                                                         {"maximum_request_concurrency", "max_concurrency"},
                                                         {"traffic_request_rate", "request_rate"},
                                                         {"request_rate_configured", "request_rate"},
                                                         {"benchmark_duration", "duration"},
                                                         {"output_token_throughput", "output_throughput"},
                                                         {"total_generated_tokens", "total_output_tokens"}};
    const std::string key = plain_title(label);
    return keys.contains(key) ? keys.at(key) : key;
}

// Older versions print the rate and the concurrency only before the run.
std::vector<Record> printed_vllm_runs(const SourceText& source) {
    static const Regex head(R"(=+ Serving Benchmark Result =+)");
    static const Regex foot(R"(={40,}|=+ Serving)");
    static const Regex setting(R"((Traffic request rate|Maximum request concurrency)(): ([\d.]+))");
    static const Regex result(R"(([A-Z][\w. ]*?)(?: \(([\w/]+)\))?:[ \t]+(-?[\d.]+|nan)\b)");
    const std::string_view text = source.text();
    std::vector<Record> runs;
    std::size_t from = 0;
    for (const Regex::Groups& found : head.find_all(text)) {
        const std::size_t start = end_of(found[0], text);
        const Regex::Groups end = foot.find(text, start);
        if (end.empty() || end[0].ends_with("Serving"))
            source.reject(found[0], std::string("these results have no closing line; ") + advice_on_results);
        std::vector<Regex::Groups> lines = setting.find_all(text.substr(from, start - from));
        from = start_of(end[0], text);
        append(lines, result.find_all(text.substr(start, from - start)));
        Record& run = runs.emplace_back();
        for (const Regex::Groups& line : lines)
            run.emplace_back(vllm_key(std::string(line[1])) + (line[2] == "ms" ? "_ms" : ""),
                             CsvCell{std::string(line[3]), line[3]});
    }
    return runs;
}

std::vector<Record> saved_vllm_runs(const SourceText& source) {
    std::vector<Record> runs;
    if (source.text().find("\"request_throughput\"") == std::string_view::npos) return runs;
    for (const JsonValue& json : JsonValue::find_all(source.text(), source.file(), advice_on_results)) {
        for (const JsonValue& run : json.is_list() ? json.items() : std::vector{json}) {
            if (run.has("request_throughput") && run.has("completed")) runs.push_back(record_of(run, source));
        }
    }
    return runs;
}

// The nearest of 128, 192, 256, 384 and so on, since a mean length varies a little with the seed.
double approximate_length(double tokens) {
    const double power = std::exp2(std::floor(std::log2(tokens)));
    return std::round(std::round(2 * tokens / power) * power / 2);
}

// Requests that fail are left out of its times, so their share is a result too.
void complete_vllm_run(Record& run) {
    const auto number = [&](std::string_view key) {
        const auto found = std::ranges::find(run, key, &Record::value_type::first);
        return found != run.end() ? parse_number(found->second.text) : std::nullopt;
    };
    if (run.empty()) return;
    const std::string_view place = run.front().second.written;
    const double completed = number("completed").value_or(0);
    const double all = number("num_prompts").value_or(completed + number("failed").value_or(NAN));
    // It prints two decimals, which for long answers leaves one digit.
    constexpr double rounding = 0.0051;
    const double rate = completed / number("duration").value_or(NAN);
    if (rate < 1 && std::abs(rate - number("request_throughput").value_or(NAN)) < rounding)
        std::ranges::find(run, "request_throughput", &Record::value_type::first)->second.text =
            fmt::format("{:.9f}", rate);
    // It does not save the lengths that it was asked for.
    for (const std::string kind : {"input", "output"}) {
        const double length = number("total_" + kind + "_tokens").value_or(0) / std::max(completed, 1.0);
        if (length >= 1)
            run.emplace_back("approx_" + kind + "_len",
                             CsvCell{fmt::format("{}", approximate_length(length)), place});
    }
    if (all > 0)
        run.emplace_back("errors",
                         CsvCell{fmt::format("{}", 100 * std::max(all - completed, 0.0) / all), place});
    run.emplace_back("benchmark", CsvCell{"serving", place});
    run.emplace_back("status", CsvCell{completed > 0 ? "ok" : "all requests failed", place});
    for (auto& [key, cell] : run) {
        if (key != "request_rate" && key != "max_concurrency") continue;
        const std::optional<double> value = parse_number(cell.text);
        cell.text = value ? fmt::format("{}", *value) : "";
    }
}

// What --metadata adds stands among the settings, which come before the results.
TableModel vllm_model(const Table& table) {
    static const Regex time(R"(\A(mean|median|p[\d.]+)_(\w+_ms)\z)");
    static const Regex no_setting(
        R"(\A(?:date|model_id|request_rate|max_concurrency|duration|completed|failed|benchmark|status)\z|_ms\z|put\b)");
    const CsvTitles titles(table.titles);
    TableModel model{
        .name = titles["benchmark"],
        .scope = titles["model_id"],
        .params = {{titles["request_rate"], "request_rate"}, {titles["max_concurrency"], "max_concurrency"}}};
    model.params.erase(no_column);
    if (const auto status = StatusColumn::at(titles["status"], table.titles, {})) model.statuses = {*status};
    const auto judge = [&](const std::string& key, const char* unit) {
        if (titles[key] != no_column)
            model.values.push_back(
                {.place = titles[key], .metric = key, .unit = unit, .judged = Judged::always});
    };
    judge("request_throughput", "req/s");
    judge("request_goodput", "req/s");
    judge("output_throughput", "tok/s");
    judge("total_token_throughput", "tok/s");
    std::vector<TraitColumn>& traits = model.traits.emplace();
    for (const std::string& key : titles.plain()) {
        const bool is_first = &key == &titles.plain()[titles[key]];
        if (const Regex::Groups found = time.find(key); !found.empty() && is_first) {
            judge(key, "ms");
            if (found[1] == "mean")
                model.values.back().error = {.place = titles["std_" + std::string(found[2])],
                                             .count_place = titles["completed"]};
        } else if (key.starts_with("approx_") ||
                   (titles[key] < titles["completed"] && !no_setting.is_in(key))) {
            traits.push_back({titles[key]});
        }
    }
    judge("errors", "%");
    // Older versions print only the requests that succeeded, so a loss shows only in their count.
    if (titles["completed"] != no_column)
        model.values.push_back(
            {.place = titles["completed"],
             .metric = "completed",
             .judged = titles["errors"] == no_column ? Judged::always : Judged::on_request});
    return model;
}

void describe_vllm_errors(Reported& benchmark) {
    const Column* errors = benchmark.find("errors");
    const Column* completed = benchmark.find("completed");
    if (errors == nullptr || completed == nullptr || errors->samples.empty() || completed->samples.empty())
        return;
    const double share = errors->samples.front() / 100;
    const double all = completed->samples.front() / (1 - share);
    describe_errors(share * all, all, benchmark);
}

}  // namespace

void read_vllm(const SourceText& source, SuiteResults& suite) {
    std::vector<Record> runs = saved_vllm_runs(source);
    if (!runs.empty()) require_whole_lines(source);
    if (runs.empty()) runs = printed_vllm_runs(source);
    for (Record& run : runs) complete_vllm_run(run);
    const Table table = table_of(source, runs);
    if (CsvTitles(table.titles).has({"request_throughput"})) read_table(table, vllm_model(table), suite);
    for (Reported& benchmark : suite.benchmarks()) {
        direct("completed", Better::higher, benchmark);
        describe_vllm_errors(benchmark);
    }
    if (!runs.empty() && source.text().find("Initial test run failed") != std::string_view::npos)
        suite.again({"initial test run"}).error = "vLLM says that it failed";
}

}  // namespace regress::formats
