// PyTorch's operator_benchmark: its text, its --output-json, and the JSON for its dashboard.
#include "formats/readers.hpp"
#include "util/regex.hpp"

namespace regress::formats {
namespace {

Identity operator_identity(std::string name, std::string_view mode, std::string_view pass,
                           std::string_view input) {
    static const Regex device(R"(device: (\w+(?::\d+)?))");
    const Regex::Groups found = device.find(input);
    std::string scope(mode.empty() ? "Eager" : mode);
    return {
        std::move(name), scope.append(" ").append(pass), {}, found.empty() ? "cpu" : std::string(found[1])};
}

void read_dashboard_record(const JsonValue& record, SuiteResults& suite) {
    const JsonValue about = record.at("benchmark");
    const JsonValue extra = about.has("extra_info") ? about.at("extra_info") : about;
    const JsonValue metric = record.at("metric");
    Reported& benchmark = suite.again(operator_identity(
        record.at("model").at("name").text(), extra.text_at("use_compile") == "true" ? "Compile" : "",
        about.text_at("mode") == "training" ? "Backward" : "Forward", extra.text_at("input_config")));
    const std::string name = metric.at("name").text();
    for (const JsonValue& value : metric.at("benchmark_values").items())
        benchmark.add(name.ends_with("latency") ? "wall" : name, value.measurement(), metric.text_at("unit"));
}

}  // namespace

void read_operator_json(const JsonValue& json, SuiteResults& suite) {
    for (const JsonValue& record : records_with(json, "", "metric")) {
        if (suite.benchmarks().empty() && !record.has("model")) return;
        read_dashboard_record(record, suite);
    }
    for (const JsonValue& record : records_with(json, "", "test_name")) {
        Reported& benchmark = suite.again(operator_identity(
            record.at("test_name").text(), record.text_at(record.has("runtime") ? "runtime" : "mode"),
            record.text_at("run"), record.text_at("input_config")));
        benchmark.add("wall", record.at("latency").measurement(),
                      record.has("latency unit") ? record.text_at("latency unit") : "us");
        if (const auto memory = record.find("peak memory"))
            benchmark.add("peak memory", memory->measurement(), record.text_at("memory unit"));
        if (const auto rate = record.find("memory bandwidth"))
            benchmark.add("memory bandwidth", rate->measurement(), record.text_at("memory bandwidth unit"));
    }
}

void read_operator_text(const SourceText& source, SuiteResults& suite) {
    static const Regex head(R"((?:#\s+Mode:\s+(\w+)\s+)?#\s+Name:\s+([^#]*?)\s*(?:#\s+Input:|\z))");
    static const Regex time(R"((Forward|Backward)\s+Execution\s+Time\s+\((\w+)\)\s*:[ \t]*([^\s#]*))");
    static const Regex three_decimals(R"(\.\d{3})");
    static const Regex memory(R"(Peak\s+Memory\s+\((\w+)\)\s*:[ \t]*(\S+))");
    const std::string_view text = source.text();
    if (text.find("Execution Time") == std::string_view::npos &&
        text.find("Operator Micro-benchmarks") == std::string_view::npos)
        return;
    for (Regex::Groups record = head.find(text); !record.empty();) {
        const std::size_t start = end_of(record[0], text);
        const Regex::Groups next = head.find(text, start);
        const std::string_view body =
            text.substr(start, next.empty() ? text.size() : start_of(next[0], text) - start);
        Regex::Groups run = time.find(body);
        if (run.empty())
            source.reject(record[2], std::string("this benchmark has no time; ") + advice_on_results);
        // Names hold no white space, so any there is from wrapping.
        std::string name(record[2]);
        std::erase_if(name, [](char letter) { return letter == '\n' || letter == ' '; });
        Reported& benchmark =
            suite.again(operator_identity(name, record[1], run[1], body.substr(0, start_of(run[0], body))));
        for (; !run.empty(); run = time.find(body, end_of(run[0], body))) {
            // It always prints three decimals.
            if (end_of(run[3], text) == text.size() && !three_decimals.is_in(run[3]))
                source.reject_line(run[0]);
            benchmark.add("wall", source.number(run[3]), run[2]);
        }
        if (const Regex::Groups peak = memory.find(body); !peak.empty())
            benchmark.add("peak memory", source.number(peak[2]), peak[1]);
        if (body.find("Operator Micro-benchmarks") != std::string_view::npos) suite.start_run();
        record = next;
    }
}

}  // namespace regress::formats
