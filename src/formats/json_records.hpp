// JSON objects as the rows of a table.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "formats/json_document.hpp"
#include "formats/result_table.hpp"

namespace regress::formats {

// Cells under their titles, in the order in which they were written.
using Record = std::vector<std::pair<std::string, CsvCell>>;

// A nested member's title is its path, as in "latency.p99". A list of numbers becomes its median, and is
// added to `samples`.
Record record_of(const JsonValue& object, const SourceText& source, CellSamples* samples = nullptr);

// Throws FileError if the text is JSON lines, of which one is damaged. It would pass for a line of a log.
void require_whole_lines(const SourceText& source);

// Records whose keys are all their own would make a table of any size.
bool fit_a_table(const std::vector<Record>& records);

// It has every title that any of the records has.
Table table_of(const SourceText& source, const std::vector<Record>& records);

}  // namespace regress::formats
