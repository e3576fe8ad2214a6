// Our own JSON, as docs/results.md describes it. Reports and baselines share it.
#pragma once

#include "formats/json_document.hpp"
#include "results/report.hpp"

namespace regress {

inline constexpr int json_schema = 1;

Json to_json(const Report& report);
Json to_json(const BisectReport& report);

// The report of one side measured alone.
Report read_recording(const JsonValue& json);

}  // namespace regress
