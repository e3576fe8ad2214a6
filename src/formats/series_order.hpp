// The order of a history's rows, where no repository tells it.
#pragma once

#include <cstdint>
#include <vector>

#include "formats/series_layout.hpp"
#include "results/trend.hpp"

namespace regress::formats {

// The moment of each row. None if a date is missing or unreadable, which the layout then notes. It is a
// FileError if the dates leave the order open.
std::vector<std::int64_t> times_of_rows(const std::vector<const CsvRow*>& rows, const SourceText& source,
                                        SeriesLayout& layout);

// Whether a column of builds or runs says that the newest comes first.
bool are_numbered_backwards(const std::vector<const CsvRow*>& rows, const SeriesLayout& layout);

// Where the commits are versions or the numbers of builds, and were listed newest first or sorted as text.
// Any other order may be the true one, as when the numbers start over.
void sort_by_version(std::vector<HistoryPoint>& points);

}  // namespace regress::formats
