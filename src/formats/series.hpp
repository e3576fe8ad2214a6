// Files that hold values by commit. What is wrong with one is a FileError.
#pragma once

#include <string>
#include <vector>

#include "formats/json_document.hpp"
#include "formats/source_text.hpp"
#include "results/trend.hpp"

namespace regress::formats {

inline constexpr int export_version = 1;

// A history as text, to be carried elsewhere.
std::string write_export(const std::vector<HistorySeries>& series);

// Each calls a series `name` unless the file has a name for it.

// Our export, or the test runs of Mozilla's graph server. None if it is neither.
std::vector<HistorySeries> read_series_json(const JsonValue& json, const std::string& name);

// A commit and a value in each row. Titles may add a name, a unit, a date, or further columns of values.
std::vector<HistorySeries> read_series_csv(const SourceText& source, const std::string& name);

}  // namespace regress::formats
