// The columns in which a table says how each row's benchmark ended.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "formats/csv_table.hpp"

namespace regress::formats {

enum class Status : std::uint8_t { succeeded, skipped, unclear, failed };

class StatusColumn {
public:
    // Absent if the title and the cells are those of another kind of column.
    static std::optional<StatusColumn> at(std::size_t place, const CsvRow& titles,
                                          std::span<const CsvRow> rows);

    [[nodiscard]] std::size_t place() const { return place_; }
    [[nodiscard]] Status of(const CsvRow& row) const;

private:
    enum class Kind : std::uint8_t { word_or_code, success, fault };

    StatusColumn(std::size_t place, Kind kind) : place_(place), kind_(kind) {}

    std::size_t place_;
    Kind kind_;
};

}  // namespace regress::formats
