#include "store/database.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include "util/errors.hpp"
#include "util/folders.hpp"

namespace regress {
namespace {

// The values outlive the statement, so SQLite needs no copy.
int bind(sqlite3_stmt* statement, int place, const Database::Value& value) {
    if (const auto* text = std::get_if<std::string>(&value))
        return sqlite3_bind_text64(statement, place, text->data(), text->size(), nullptr, SQLITE_UTF8);
    if (const auto* real = std::get_if<double>(&value)) return sqlite3_bind_double(statement, place, *real);
    return sqlite3_bind_int64(statement, place, std::get<std::int64_t>(value));
}

}  // namespace

std::int64_t Database::Row::integer(int column) const {
    return sqlite3_column_int64(statement_, column);
}

double Database::Row::real(int column) const {
    return sqlite3_column_double(statement_, column);
}

std::string Database::Row::text(int column) const {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return bytes != nullptr ? std::string(bytes, sqlite3_column_bytes(statement_, column)) : "";
}

Database::Database(fs::path file, std::string advice, Access access)
    : file_(std::move(file)), advice_(std::move(advice)), connection_(nullptr, sqlite3_close) {
    sqlite3* opened = nullptr;
    const int result = sqlite3_open_v2(
        fs::absolute(file_).c_str(), &opened,
        SQLITE_OPEN_READWRITE | (access == Access::existing ? 0 : SQLITE_OPEN_CREATE), nullptr);
    connection_.reset(opened);
    check(result);
    constexpr int timeout_milliseconds = 120'000;
    if (access != Access::alone) sqlite3_busy_timeout(opened, timeout_milliseconds);
    // A log then needs no shared memory, which a network folder lacks.
    if (access == Access::alone) run("PRAGMA locking_mode = EXCLUSIVE");
}

std::int64_t Database::integer(const std::string& sql, const std::vector<Value>& values) {
    std::int64_t number = 0;
    execute(sql, values, [&](const Row& row) { number = row.integer(0); });
    return number;
}

void Database::check(int result) const {
    if (result == SQLITE_OK || result == SQLITE_DONE || result == SQLITE_ROW) return;
    if (result == SQLITE_FULL || is_disk_full(file_.parent_path())) throw DiskFull(file_);
    reject(sqlite3_errmsg(connection_.get()));
}

void Database::reject(std::string_view problem) const {
    throw UsageError("{}: {}; {}", file_.string(), problem, advice_);
}

void Database::require_whole() {
    query("PRAGMA integrity_check(1)", [&](const Row& row) {
        if (row.text(0) != "ok") reject("it is damaged");
    });
}

void Database::execute(const std::string& sql, const std::vector<Value>& values,
                       const std::function<void(const Row&)>& take) {
    if (!statements_.contains(sql)) {
        sqlite3_stmt* prepared = nullptr;
        check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr));
        statements_.try_emplace(sql, prepared, sqlite3_finalize);
    }
    sqlite3_stmt* const statement = statements_.at(sql).get();
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> reset_at_last(statement, sqlite3_reset);
    for (int place = 0; place < std::ssize(values); ++place) check(bind(statement, place + 1, values[place]));
    int result = sqlite3_step(statement);
    for (; result == SQLITE_ROW; result = sqlite3_step(statement)) take(Row(statement));
    check(result);
}

void Database::run(const std::string& sql, const std::vector<Value>& values) {
    execute(sql, values, [](const Row&) {});
}

void Database::query(const std::string& sql, const std::function<void(const Row&)>& take) {
    execute(sql, {}, take);
}

void Database::transaction(const std::function<void()>& work) {
    run("BEGIN IMMEDIATE");
    try {
        work();
        run("COMMIT");
    } catch (...) {
        sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
        throw;
    }
}

}  // namespace regress
