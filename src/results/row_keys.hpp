// Which columns it takes to tell a table's rows apart.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

namespace regress::inline results {

// A row's name, and then its cells, with the likeliest parameter first.
using KeyCells = std::vector<std::string>;

// The columns from 1 on without which two of the rows would be alike. Where either of two will do, it is the
// earlier one.
std::vector<std::size_t> needed_columns(const std::set<KeyCells>& rows);

}  // namespace regress::inline results
