// The column in which a table says which way each row's value is better.
#pragma once

#include <optional>
#include <span>

#include "formats/csv_table.hpp"
#include "results/row.hpp"

namespace regress::formats {

class DirectionColumn {
public:
    DirectionColumn() = default;
    DirectionColumn(const CsvRow& titles, std::span<const CsvRow> rows);

    // no_column if the table has none.
    [[nodiscard]] std::size_t place() const { return place_; }
    [[nodiscard]] std::optional<Better> of(const CsvRow& row) const;

private:
    std::size_t place_ = no_column;
    std::optional<Better> if_true_;  // for a title such as higher_is_better
};

}  // namespace regress::formats
