#include "store/database.hpp"

#include <SQLiteCpp/SQLiteCpp.h>
#include <sqlite3.h>

#include "shell/secrets.hpp"
#include "util/errors.hpp"
#include "util/folders.hpp"

namespace regress::store {

Database::Database(fs::path file, std::string advice, Access access)
    : file_(std::move(file)), advice_(std::move(advice)) {
    constexpr int timeout_milliseconds = 120'000;
    const int flags = SQLite::OPEN_READWRITE | (access == Access::existing ? 0 : SQLite::OPEN_CREATE);
    translating_errors([&] {
        connection_ = std::make_shared<SQLite::Database>(fs::absolute(file_).string(), flags,
                                                         access == Access::alone ? 0 : timeout_milliseconds);
    });
    // A log then needs no shared memory, which a network folder lacks.
    if (access == Access::alone) run("PRAGMA locking_mode = EXCLUSIVE");
}

void Database::translating_errors(const std::function<void()>& work) const {
    try {
        work();
    } catch (const SQLite::Exception& error) {
        if (error.getErrorCode() == SQLITE_FULL || is_disk_full(file_.parent_path())) throw DiskFull(file_);
        reject(error.what());
    }
}

void Database::reject(std::string_view problem) const {
    throw UsageError("{}: {}; {}", file_.string(), problem, advice_);
}

void Database::require_whole() {
    query("PRAGMA integrity_check(1)", [&](const Row& row) {
        if (row.getColumn(0).getString() != "ok") reject("it is damaged");
    });
}

void Database::query(const std::string& sql, const std::function<void(const Row&)>& take,
                     const std::vector<Value>& values) {
    translating_errors([&] {
        std::shared_ptr<Row>& statement = statements_[sql];
        if (!statement) statement = std::make_shared<Row>(*connection_, sql);
        const std::unique_ptr<Row, void (*)(Row*)> reset_at_last(statement.get(),
                                                                 [](Row* it) { it->tryReset(); });
        for (int place = 0; place < std::ssize(values); ++place) {
            Value value = values[place];
            if (auto* text = std::get_if<std::string>(&value)) *text = shell::with_secrets_masked(*text);
            std::visit([&](const auto& each) { statement->bind(place + 1, each); }, value);
        }
        while (statement->executeStep()) take(*statement);
    });
}

std::int64_t Database::run(const std::string& sql, const std::vector<Value>& values) {
    std::int64_t number = 0;
    query(sql, [&](const Row& row) { number = row.getColumn(0); }, values);
    return number;
}

void Database::transaction(const std::function<void()>& work) {
    translating_errors([&] {
        SQLite::Transaction transaction(*connection_, SQLite::TransactionBehavior::IMMEDIATE);
        work();
        transaction.commit();
    });
}

}  // namespace regress::store
