#include "formats/read_results.hpp"

#include <array>

#include "formats/readers.hpp"
#include "util/ranges.hpp"

namespace regress::formats {
namespace {

template <typename Source>
struct Reader {
    const char* harness;
    void (*read)(const Source&, SuiteResults&);
    bool reads_documents = false;
};

// In each list, the readers that ask least of a file come last.
constexpr std::array<Reader<JsonValue>, 19> json_readers{{
    {"regress", read_own_results},
    {"asv", read_driver_json},
    {"benchmarkjs", read_driver_json},
    {"tinybench", read_driver_json},
    {"meson", read_meson},
    {"pytest", read_pytest},
    {"nvbench", read_nvbench},
    {"pyperf", read_pyperf},
    {"gbench", read_google_json},
    {"hyperfine", read_hyperfine},
    {"jmh", read_jmh},
    {"pytorch", read_operator_json},
    {"nanobench", read_nanobench_json},
    {"asv", read_asv},
    {"benchmarkdotnet", read_benchmark_dotnet},
    {"vitest", read_vitest},
    {"k6", read_k6_json},
    {"custom", read_custom_json},
    {"bencher", read_bencher},
}};

constexpr std::array<Reader<SourceText>, 27> text_readers{{
    {"catch2", read_catch2_xml},
    {"catch2", read_catch2_console},
    {"pytorch", read_operator_text},
    {"gbench", read_google_csv},
    {"gbench", read_google_console},
    {"go", read_go_events},
    {"nanobench", read_nanobench_table},
    {"llama", read_llama_bench},
    {"divan", read_divan},
    {"benchmarkjs", read_benchmark_js},
    {"jmh", read_jmh_console},
    {"vllm", read_vllm},
    {"k6", read_k6_text},
    {"wrk", read_wrk},
    {"go", read_go},
    {"cargo", read_cargo},
    {"criterion", read_criterion},
    {"jmeter", read_jmeter},
    {"benchmarkdotnet", read_plain_csv},
    {"criterion", read_plain_csv},
    {"hyperfine", read_plain_csv},
    {"jmh", read_plain_csv},
    {"nanobench", read_plain_csv},
    {"pytorch", read_plain_csv},
    {"markdown", read_markdown_tables, true},
    {"records", read_json_records, true},
    {"csv", read_plain_csv},
}};

template <typename Source, std::size_t Count>
SuiteResults first_to_read(const Source& source, const std::array<Reader<Source>, Count>& readers,
                           const std::string& harness, Documents documents) {
    for (const auto& [name, read, reads_documents] : readers) {
        if (reads_documents && documents == Documents::pass_over) continue;
        SuiteResults suite;
        suite.harness = name;
        if (harness == "auto" || harness == name) read(source, suite);
        if (!suite.benchmarks().empty()) return suite;
    }
    return {};
}

}  // namespace

std::vector<JsonValue> records_with(const JsonValue& json, std::string_view list, std::string_view member) {
    const JsonValue found = json.has(list) ? json.at(list) : json;
    return found.is_list_of(member) && json.is_list() == list.empty() ? found.items()
                                                                      : std::vector<JsonValue>();
}

std::vector<std::string> harness_names() {
    std::set<std::string> sorted;
    for (const auto& reader : json_readers) sorted.emplace(reader.harness);
    for (const auto& reader : text_readers) sorted.emplace(reader.harness);
    std::vector<std::string> names{"auto"};
    append(names, sorted);
    return names;
}

SuiteResults read_results(std::string bytes, const std::string& file, const std::string& harness,
                          Documents documents) {
    SourceText source(std::move(bytes), file);
    if (!starts_with_titles(source)) source.strip_log_prefixes();

    SuiteResults suite;
    for (const JsonValue& json : JsonValue::find_all(source.text(), file, advice_on_results)) {
        SuiteResults own = first_to_read(json, json_readers, harness, documents);
        if (own.benchmarks().empty() && (harness == "auto" || harness == "custom"))
            own = read_custom_table(source, json);
        suite.merge(std::move(own));
    }
    if (suite.benchmarks().empty()) return first_to_read(source, text_readers, harness, documents);
    // A log may hold a table as well as the JSON, but of the same runs.
    return suite;
}

SuiteResults read_harness_output(const std::string& text, const std::string& file) {
    for (const std::string harness :
         {"gbench", "catch2", "nanobench", "nvbench", "llama", "divan", "go", "cargo", "criterion"}) {
        if (SuiteResults suite = read_results(text, file, harness); !suite.benchmarks().empty()) return suite;
    }
    return {};
}

}  // namespace regress::formats
