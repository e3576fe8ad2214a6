// Our own JSON, as docs/results.md describes it. Reports and baselines share it.
#pragma once

#include "formats/json_document.hpp"
#include "results/document.hpp"

namespace regress::formats {

inline constexpr int json_schema = 1;

Json to_json(const Report& report);
Json to_json(const BisectReport& report);
Json to_json(const HistoryReport& report);
Json to_json(const Machine& machine);
Json to_json(const BenchmarkId& id, const Metric& metric);

// Puts what `change` makes of each text in its place. True if any is now different.
bool change_texts(Json& json, const std::function<std::string(const std::string&)>& change);

// Any of the three. What the command line's contract does not promise may be missing.
Document read_document(const JsonValue& json);

// The report of one side measured alone, with samples in each row.
Report read_recording(const JsonValue& json);

Machine read_machine(const JsonValue& json);
BenchmarkId read_id(const JsonValue& json);
Metric read_metric(const JsonValue& json);

// The parts that say why something is slower.
Json to_json(const Explanation& explanation);
Json to_json(const std::vector<Hunk>& hunks);

Explanation read_explanation(const JsonValue& json);
std::vector<Hunk> read_hunks(const JsonValue& json, std::string_view key);

}  // namespace regress::formats
