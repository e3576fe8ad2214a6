// Results as tools print them for people: "1m2.5s", "0:59.10" or "10 ms (1.0x)".
#pragma once

#include <cstdint>
#include <vector>

#include "formats/csv_table.hpp"

namespace regress::formats {

class CellSpelling {
public:
    explicit CellSpelling(const CsvRow& titles);

    // Writes each such cell as one number with its unit.
    void simplify(CsvRow& row) const;

private:
    // Each allows what the one before it does.
    enum class Holds : std::uint8_t { labels, anything, results, durations };

    static Holds holds_under(const std::string& title);

    std::vector<Holds> columns_;
};

}  // namespace regress::formats
