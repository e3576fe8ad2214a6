// The columns of a history's table that say what a row is for: its commit, its runner, or its benchmark.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "formats/csv_table.hpp"

namespace regress::formats {

using DataRows = std::span<const CsvRow* const>;

// Whether it could be the title of the commits. A version or a build will do where there is nothing better.
bool may_title_commits(const std::string& title);

// no_column if none has such a title, and none holds what look like commit ids.
std::size_t commit_column(const CsvRow& titles, DataRows rows);

// Whether the column names a machine, or a part of one.
bool names_runners(const CsvRow& titles, DataRows rows, std::size_t column);

// Whether it has many values, and most of them belong to one commit only, as the names of rented machines do.
bool has_passing_values(DataRows rows, std::size_t column, std::size_t commit);

// Whether the rows of a commit that agree in the `key` columns differ in this one, and in the same way for
// most commits.
bool is_swept_in_each_commit(DataRows rows, std::size_t column, std::size_t commit,
                             const std::vector<std::size_t>& key);

// Whether it holds whole numbers that move at most commits and nearly always one way, as those of pull
// requests do.
bool counts_up(DataRows rows, std::size_t column, std::size_t commit);

// Whether the labels in a column take turns, and each has its own level in the column `value`. Rows are
// compared only with those that agree with them in the `key` columns.
bool parts_levels(DataRows rows, std::size_t column, std::size_t value, const std::vector<std::size_t>& key);

}  // namespace regress::formats
