#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace regress {

// One SQLite file that nobody else has open. A full disk is DiskFull; any other error is a UsageError that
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

    Database(std::filesystem::path file, std::string advice);

    // One statement, with a value for each ? in it.
    void run(const std::string& sql, const std::vector<Value>& values = {});
    void query(const std::string& sql, const std::function<void(const Row&)>& take);

    // All of the work is stored, or none.
    void transaction(const std::function<void()>& work);

private:
    void execute(const std::string& sql, const std::vector<Value>& values,
                 const std::function<void(const Row&)>& take);
    void check(int result) const;

    std::filesystem::path file_;
    std::string advice_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace regress
