// What each column of a history's table is for.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "formats/csv_table.hpp"
#include "formats/direction_column.hpp"
#include "formats/row_status.hpp"
#include "results/note.hpp"

namespace regress::formats {

struct SeriesLayout {
    std::size_t commit = 0;
    std::size_t date = no_column;
    std::size_t name = no_column;
    std::size_t unit = no_column;
    std::size_t platform = no_column;
    std::size_t metric = no_column;
    std::vector<std::size_t> values{1};
    CsvRow titles;
    std::vector<std::size_t> params;
    std::vector<std::size_t> runners;  // which name the platform together with its own column
    std::vector<std::size_t> labels;   // other text that lasts for many commits, such as a compiler's version
    std::vector<Note> notes;
    DirectionColumn better;
    std::vector<StatusColumn> statuses;
    std::map<std::size_t, std::size_t>
        extras;  // the values beside the one called so, each with its column of units
};

SeriesLayout layout_from(const CsvRow& titles, std::span<const CsvRow> rows);

// Without comments, repeated titles and totals.
std::vector<const CsvRow*> data_among(std::span<const CsvRow> rows, const CsvRow& titles);

bool is_a_date(const std::string& text);

}  // namespace regress::formats
