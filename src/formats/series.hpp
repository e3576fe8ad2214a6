// Files that hold values by commit. What is wrong with one is a FileError.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/json_document.hpp"
#include "formats/source_text.hpp"
#include "results/trend.hpp"

namespace regress::formats {

// The newest, in which a failure has the value null. An export without one has version 1, for older releases.
inline constexpr int export_version = 2;

// A history as text, to be carried elsewhere.
std::string write_export(const std::vector<HistorySeries>& series);

// The JSON object that the text is, or that github-action-benchmark's data.js assigns. Absent for other text.
std::optional<std::string> json_of_history(std::string_view text);

// What github-action-benchmark has stored.
std::vector<HistorySeries> read_action_series(const JsonValue& json);

// One of asv's result files, as series of one point. `units` are by function, as read from its
// benchmarks.json.
std::vector<HistorySeries> read_asv_points(const JsonValue& json, const Params& units);
Params read_asv_units(const JsonValue& catalog);

// Each calls a series `name` unless the file has a name for it.

// Our export, github-action-benchmark's data, or the test runs of Mozilla's graph server. Otherwise none.
std::vector<HistorySeries> read_series_json(const JsonValue& json, const std::string& name);

// A commit and a value in each row. Titles may add a name, a unit, a date, or further columns of values.
std::vector<HistorySeries> read_series_csv(const SourceText& source, const std::string& name);

}  // namespace regress::formats
