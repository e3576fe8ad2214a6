#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "util/fs.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace regress {

// One SQLite file. A full disk is DiskFull; any other error is a UsageError that
// names the file and ends with `advice`.
class Database {
public:
    using Value = std::variant<std::int64_t, double, std::string>;

    class Row {
    public:
        explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

        [[nodiscard]] std::int64_t integer(int column) const;
        [[nodiscard]] double real(int column) const;
        [[nodiscard]] std::string text(int column) const;

    private:
        sqlite3_stmt* statement_;
    };

    // `shared` waits for other processes to finish their transactions, and `existing` also makes no file.
    enum class Access : std::uint8_t { alone, shared, existing };

    Database(fs::path file, std::string advice, Access access = Access::alone);

    // The first column of the first row.
    [[nodiscard]] std::int64_t integer(const std::string& sql, const std::vector<Value>& values = {});

    // One statement, with a value for each ? in it.
    void run(const std::string& sql, const std::vector<Value>& values = {});
    void query(const std::string& sql, const std::function<void(const Row&)>& take);

    // SQLite notices damage only in the pages that it reads, and not all of that.
    void require_whole();
    [[noreturn]] void reject(std::string_view problem) const;

    // All of the work is stored, or none.
    void transaction(const std::function<void()>& work);

private:
    void execute(const std::string& sql, const std::vector<Value>& values,
                 const std::function<void(const Row&)>& take);
    void check(int result) const;

    fs::path file_;
    std::string advice_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
    std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
};

}  // namespace regress
