#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "util/fs.hpp"

namespace SQLite {  // NOLINT(readability-identifier-naming)
class Database;
class Statement;
}  // namespace SQLite

namespace regress::store {

// One SQLite file. A full disk is DiskFull; any other error is a UsageError that names the file and ends with
// `advice`.
class Database {
public:
    using Value = std::variant<std::int64_t, double, std::string>;
    using Row = SQLite::Statement;

    // `shared` waits for other processes to finish their transactions, and `existing` also makes no file.
    enum class Access : std::uint8_t { alone, shared, existing };

    Database(fs::path file, std::string advice, Access access = Access::alone);

    // One statement, with a value for each ? in it. Gives the first column of its last row as a number, or 0.
    std::int64_t run(const std::string& sql, const std::vector<Value>& values = {});
    void query(const std::string& sql, const std::function<void(const Row&)>& take,
               const std::vector<Value>& values = {});

    // SQLite notices damage only in the pages that it reads, and not all of that.
    void require_whole();
    [[noreturn]] void reject(std::string_view problem) const;

    // All of the work is stored, or none.
    void transaction(const std::function<void()>& work);

private:
    void translating_errors(const std::function<void()>& work) const;

    fs::path file_;
    std::string advice_;
    std::shared_ptr<SQLite::Database> connection_;
    std::map<std::string, std::shared_ptr<SQLite::Statement>> statements_;
};

}  // namespace regress::store
