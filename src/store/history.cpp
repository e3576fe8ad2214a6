#include "store/history.hpp"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/core.h>

#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "formats/json_document.hpp"
#include "util/errors.hpp"

namespace regress::store {
namespace {

constexpr const char* history_advice = "restore it or move it away, or name another file with --history";

// "rgrs", in the place that SQLite keeps for telling whose file it is.
constexpr std::int64_t history_mark = 0x72677273;

constexpr std::array history_tables{
    "series (series INTEGER PRIMARY KEY, name TEXT NOT NULL, device TEXT NOT NULL, params TEXT NOT NULL, "
    "metric TEXT NOT NULL, unit TEXT NOT NULL, better TEXT NOT NULL, platform TEXT NOT NULL, UNIQUE (name, "
    "device, params, metric, unit, better, platform))",
    "results (series INTEGER NOT NULL REFERENCES series, commit_id TEXT NOT NULL, job TEXT NOT NULL, value "
    "REAL NOT NULL, commit_time INTEGER NOT NULL, definition TEXT NOT NULL, options TEXT NOT NULL, UNIQUE "
    "(series, commit_id, job))"};

fs::path with_its_folder(fs::path file, Database::Access access) {
    if (access != Database::Access::existing) fs::create_directories(fs::absolute(file).parent_path());
    return file;
}

}  // namespace

HistoryFile::HistoryFile(const fs::path& file, Database::Access access)
    : file_(file), database_(with_its_folder(file, access), history_advice, access) {
    is_set_up();
}

bool HistoryFile::is_set_up() {
    std::int64_t mark = 0;
    std::int64_t version = 0;
    std::int64_t tables = 0;
    // In one statement, since another process may be making the tables.
    database_.query(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) FROM "
        "pragma_application_id, pragma_user_version",
        [&](const Database::Row& row) {
            std::tie(mark, version, tables) = std::tuple(
                row.getColumn(0).getInt64(), row.getColumn(1).getInt64(), row.getColumn(2).getInt64());
        });
    if (mark != history_mark && (mark != 0 || tables > 0))
        throw UsageError("{}: this database is not a history of regress; name another file", file_.string());
    if (version > format_version) {
        throw UsageError(
            "{}: this history has format version {}, and this regress knows only {}; upgrade regress",
            file_.string(), version, format_version);
    }
    return tables > 0;
}

std::size_t HistoryFile::add(const std::vector<HistorySeries>& series) {
    std::size_t added = 0;
    database_.transaction([&] { added = insert(series); });
    return added;
}

void HistoryFile::rewrite(const std::function<void(std::vector<HistorySeries>&)>& edit) {
    database_.transaction([&] {
        std::vector<HistorySeries> series = read();
        edit(series);
        if (is_set_up()) {
            database_.run("DELETE FROM results");
            database_.run("DELETE FROM series");
        }
        insert(series);
    });
}

std::size_t HistoryFile::insert(const std::vector<HistorySeries>& series) {
    std::size_t added = 0;
    if (!is_set_up()) {
        for (const char* table : history_tables) database_.run(fmt::format("CREATE TABLE {}", table));
        database_.run(fmt::format("PRAGMA application_id = {}", history_mark));
        database_.run(fmt::format("PRAGMA user_version = {}", format_version));
    }
    for (const HistorySeries& each : series) {
        const std::vector<Database::Value> key{
            name_of(each.id),
            each.id.device,
            formats::Json(each.id.params).dump(-1, ' ', false, formats::Json::error_handler_t::replace),
            each.metric.name,
            each.metric.unit,
            std::string(name_of(each.metric.better)),
            each.platform};
        database_.run("INSERT OR IGNORE INTO series VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", key);
        const std::int64_t number = database_.run(
            "SELECT series FROM series WHERE (name, device, params, metric, unit, better, platform) = "
            "(?, ?, ?, ?, ?, ?, ?)",
            key);
        std::map<std::string, std::size_t> rows_of_commit;
        for (const HistoryPoint& point : each.points) {
            const std::string job =
                point.job.empty() ? fmt::format("row {} {}", ++rows_of_commit[point.commit], point.value)
                                  : point.job;
            added += database_.run(
                "INSERT OR IGNORE INTO results VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING 1",
                {number, point.commit, job, point.value, point.time, point.definition, point.options});
        }
    }
    return added;
}

std::vector<HistorySeries> HistoryFile::read() {
    if (!is_set_up()) return {};
    database_.require_whole();
    std::map<std::int64_t, HistorySeries> by_number;
    // Points first: a series that is added meanwhile then only lacks its points.
    database_.query(
        "SELECT series, commit_id, value, commit_time, job, definition, options FROM results ORDER BY rowid",
        [&](const Database::Row& row) {
            by_number[row.getColumn(0).getInt64()].points.push_back(
                {row.getColumn(1), row.getColumn(2), row.getColumn(3).getInt64(), row.getColumn(4),
                 row.getColumn(5), row.getColumn(6)});
        });
    std::vector<HistorySeries> all;
    database_.query(
        "SELECT series, name, device, '{\"params\": ' || params || '}', metric, unit, better, platform FROM "
        "series ORDER BY series",
        [&](const Database::Row& row) {
            if (!by_number.contains(row.getColumn(0).getInt64())) return;
            const Params params =
                formats::JsonValue::parse(row.getColumn(3), file_, history_advice).texts_at("params");
            all.push_back({{row.getColumn(1), "", row.getColumn(2), params},
                           {row.getColumn(4), row.getColumn(5),
                            better_named(row.getColumn(6).getString()).value_or(Better::lower)},
                           row.getColumn(7),
                           std::move(by_number[row.getColumn(0).getInt64()].points)});
        });
    return all;
}

}  // namespace regress::store
