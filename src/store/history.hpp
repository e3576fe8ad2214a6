#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

#include "results/trend.hpp"
#include "store/database.hpp"

namespace regress::store {

// Results by commit and platform, in SQLite. Any number of processes may add to one file at once.
class HistoryFile {
public:
    // The newest. A file stays at 1, which older releases can read, until it has to hold a failure.
    static constexpr int format_version = 2;

    // Another program's database and a newer format are each a UsageError, and are left as they are.
    HistoryFile(const fs::path& file, Database::Access access);

    static bool is_database(std::string_view bytes) { return bytes.starts_with("SQLite format 3"); }

    // All or none. A point that is there already is passed over. Gives the number that were new.
    std::size_t add(const std::vector<HistorySeries>& series);

    // The points of each are in the order in which they were added.
    [[nodiscard]] std::vector<HistorySeries> read();

    // Replaces all series by what `edit` makes of them, while other processes wait. If it throws, none
    // changes.
    void rewrite(const std::function<void(std::vector<HistorySeries>&)>& edit);

private:
    // Within a transaction.
    std::size_t insert(const std::vector<HistorySeries>& series);

    // Its format version, or 0 while it has no tables.
    std::int64_t version_in_file();

    void migrate_to_version_2();

    fs::path file_;
    Database database_;
};

}  // namespace regress::store
