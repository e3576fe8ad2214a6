// One reader for each format. Each adds what it finds, and leaves a text that is not its own alone.
// The text readers match across lines, since a table that was pasted from a web page has none.
#pragma once

#include <string>

#include "formats/json_document.hpp"
#include "formats/source_text.hpp"
#include "results/suite.hpp"

namespace regress::formats {

void read_asv(const JsonValue& json, SuiteResults& suite);
void read_bencher(const JsonValue& json, SuiteResults& suite);
void read_benchmark_dotnet(const JsonValue& json, SuiteResults& suite);
void read_custom_json(const JsonValue& json, SuiteResults& suite);
SuiteResults read_custom_table(const SourceText& source, const JsonValue& json);
void read_driver_json(const JsonValue& json, SuiteResults& suite);  // of the suite's harness only
void read_google_json(const JsonValue& json, SuiteResults& suite);
void read_hyperfine(const JsonValue& json, SuiteResults& suite);
void read_jmh(const JsonValue& json, SuiteResults& suite);
void read_k6_json(const JsonValue& json, SuiteResults& suite);
void read_meson(const JsonValue& json, SuiteResults& suite);
void read_nanobench_json(const JsonValue& json, SuiteResults& suite);
void read_nvbench(const JsonValue& json, SuiteResults& suite);
void read_operator_json(const JsonValue& json, SuiteResults& suite);
void read_own_results(const JsonValue& json, SuiteResults& suite);
void read_pyperf(const JsonValue& json, SuiteResults& suite);
void read_pytest(const JsonValue& json, SuiteResults& suite);
void read_vitest(const JsonValue& json, SuiteResults& suite);

void read_benchmark_js(const SourceText& source, SuiteResults& suite);
void read_cargo(const SourceText& source, SuiteResults& suite);
void read_catch2_console(const SourceText& source, SuiteResults& suite);
void read_catch2_xml(const SourceText& source, SuiteResults& suite);
void read_criterion(const SourceText& source, SuiteResults& suite);
void read_divan(const SourceText& source, SuiteResults& suite);
void read_go(const SourceText& source, SuiteResults& suite);
void read_go_events(const SourceText& source, SuiteResults& suite);
void read_google_console(const SourceText& source, SuiteResults& suite);
void read_google_csv(const SourceText& source, SuiteResults& suite);
void read_jmeter(const SourceText& source, SuiteResults& suite);
void read_jmh_console(const SourceText& source, SuiteResults& suite);
void read_json_records(const SourceText& source, SuiteResults& suite);
void read_k6_text(const SourceText& source, SuiteResults& suite);
void read_llama_bench(const SourceText& source, SuiteResults& suite);
void read_markdown_tables(const SourceText& source, SuiteResults& suite);
void read_nanobench_table(const SourceText& source, SuiteResults& suite);
void read_operator_text(const SourceText& source, SuiteResults& suite);
void read_vllm(const SourceText& source, SuiteResults& suite);
void read_wrk(const SourceText& source, SuiteResults& suite);
// Any table if the suite's harness is "csv", and otherwise only that harness's own.
void read_plain_csv(const SourceText& source, SuiteResults& suite);

// One run in criterion's folder, from its benchmark.json and its estimates.json.
void read_criterion_run(const SourceText& description, const SourceText& estimates, SuiteResults& suite);

// What a program printed, if that is a known harness's results and not merely some table or JSON.
SuiteResults read_harness_output(const std::string& text, const std::string& file);

// Whether it is a table with a row of titles, and so no log.
bool starts_with_titles(const SourceText& source);

// The items of a list, or of an object's list, if the first is an object with this member. Otherwise none.
std::vector<JsonValue> records_with(const JsonValue& json, std::string_view list, std::string_view member);

// Our name for one of hyperfine 2's metrics.
std::string hyperfine_metric(std::string_view name);

// The name of one of JMH's secondary metrics, without the middle dot that older versions start it with.
std::string_view jmh_metric(std::string_view name);

// JMH's error is half of a 99.9% interval.
inline constexpr double standard_errors_in_jmh_error = 3.29;

// A number as harnesses and people write it, for a regular expression.
inline const std::string number_pattern = R"((?:-?\d[\d,.]*(?:[eE][+-]?\d+)?|-?(?i:nan|inf)))";

}  // namespace regress::formats
