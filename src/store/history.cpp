#include "store/history.hpp"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "formats/json_document.hpp"
#include "util/errors.hpp"

namespace regress::store {
namespace {

constexpr const char* history_advice = "restore it or move it away, or name another file with --history";

// "rgrs", in the place that SQLite keeps for telling whose file it is.
constexpr std::int64_t history_mark = 0x72677273;

constexpr const char* series_table =
    "CREATE TABLE series (series INTEGER PRIMARY KEY, name TEXT NOT NULL, device TEXT NOT NULL, params TEXT "
    "NOT NULL, "
    "metric TEXT NOT NULL, unit TEXT NOT NULL, better TEXT NOT NULL, platform TEXT NOT NULL, UNIQUE (name, "
    "device, params, metric, unit, better, platform))";

// From version 2 on, a failure has NULL for its value, as which SQLite stores a NaN.
std::string results_table(int version) {
    return fmt::format(
        "CREATE TABLE results (series INTEGER NOT NULL REFERENCES series, commit_id TEXT NOT NULL, job TEXT "
        "NOT NULL, value "
        "REAL{}, commit_time INTEGER NOT NULL, definition TEXT NOT NULL, options TEXT NOT NULL, UNIQUE "
        "(series, commit_id, job))",
        version == 1 ? " NOT NULL" : "");
}

fs::path with_its_folder(fs::path file, Database::Access access) {
    if (access != Database::Access::existing) fs::create_directories(fs::absolute(file).parent_path());
    return file;
}

}  // namespace

HistoryFile::HistoryFile(const fs::path& file, Database::Access access)
    : file_(file), database_(with_its_folder(file, access), history_advice, access) {
    version_in_file();
}

std::int64_t HistoryFile::version_in_file() {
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
    return tables > 0 ? std::max<std::int64_t>(version, 1) : 0;
}

void HistoryFile::migrate_to_version_2() {
    database_.run("ALTER TABLE results RENAME TO old_results");
    database_.run(results_table(2));
    database_.run("INSERT INTO results SELECT * FROM old_results ORDER BY rowid");
    database_.run("DROP TABLE old_results");
    database_.run("PRAGMA user_version = 2");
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
        if (version_in_file() > 0) {
            database_.run("DELETE FROM results");
            database_.run("DELETE FROM series");
        }
        insert(series);
    });
}

std::size_t HistoryFile::insert(const std::vector<HistorySeries>& series) {
    std::size_t added = 0;
    if (version_in_file() == 0) {
        database_.run(series_table);
        database_.run(results_table(1));
        database_.run(fmt::format("PRAGMA application_id = {}", history_mark));
        database_.run("PRAGMA user_version = 1");
    }
    const auto has_failures = [](const HistorySeries& each) {
        return std::ranges::any_of(each.points, &HistoryPoint::has_failed);
    };
    if (version_in_file() == 1 && std::ranges::any_of(series, has_failures)) migrate_to_version_2();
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
        // Failures are numbered apart, so that values keep the numbers that version 1 gave them.
        std::map<std::pair<std::string, bool>, std::size_t> rows_of_commit;
        for (const HistoryPoint& point : each.points) {
            const std::string job =
                point.job.empty()
                    ? fmt::format("row {} {}", ++rows_of_commit[{point.commit, point.has_failed()}],
                                  point.value)
                    : point.job;
            added += database_.run(
                "INSERT OR IGNORE INTO results VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING 1",
                {number, point.commit, job, point.value, point.time, point.definition, point.options});
        }
    }
    return added;
}

std::vector<HistorySeries> HistoryFile::read() {
    if (version_in_file() == 0) return {};
    database_.require_whole();
    std::map<std::int64_t, HistorySeries> by_number;
    // Points first: a series that is added meanwhile then only lacks its points.
    database_.query(
        "SELECT series, commit_id, value, commit_time, job, definition, options FROM results ORDER BY rowid",
        [&](const Database::Row& row) {
            by_number[row.getColumn(0).getInt64()].points.push_back(
                {row.getColumn(1), row.isColumnNull(2) ? std::nan("") : row.getColumn(2).getDouble(),
                 row.getColumn(3).getInt64(), row.getColumn(4), row.getColumn(5), row.getColumn(6)});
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
