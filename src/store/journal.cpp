#include "store/journal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "util/errors.hpp"

namespace regress {
namespace {

constexpr const char* journal_advice = "add --fresh to start this bisect over";

constexpr std::array tables{
    "job (seed INTEGER NOT NULL)",
    "cached (point TEXT NOT NULL)",
    "inputs (file TEXT PRIMARY KEY, digest TEXT NOT NULL)",
    "builds (benchmark TEXT, point TEXT, digest TEXT, seconds REAL, PRIMARY KEY (benchmark, "
    "point))",
    "pairs (pair INTEGER PRIMARY KEY, benchmark TEXT, a TEXT, b TEXT, runs INTEGER, seconds REAL, "
    "a_timed_out INTEGER, b_timed_out INTEGER, a_error TEXT, b_error TEXT)",
    "gaps (pair INTEGER, side TEXT, name TEXT, error TEXT)",
    "readings (pair INTEGER, side TEXT, is_counter INTEGER, name TEXT, value REAL)"};

std::int64_t as_integer(bool flag) {
    return flag ? 1 : 0;
}

}  // namespace

Journal::Journal(const fs::path& file) : database_(file, journal_advice) {
    const std::int64_t version = database_.integer("PRAGMA user_version");
    if (version > format_version) {
        throw UsageError(
            "{}: this journal has format version {}, and this regress knows only {}; upgrade regress, or {}",
            file.string(), version, format_version, journal_advice);
    }
    database_.require_whole();
    // A killed process loses nothing this way, and a power cut only the last pairs.
    database_.run("PRAGMA synchronous = NORMAL");
    database_.run("PRAGMA journal_mode = WAL");
    if (version == 0) create_tables();
    if (version < 2) add_order();
    load();
}

void Journal::create_tables() {
    database_.transaction([&] {
        for (const char* table : tables) database_.run(fmt::format("CREATE TABLE {}", table));
        database_.run("PRAGMA user_version = 1");
    });
}

void Journal::add_order() {
    database_.transaction([&] {
        database_.run("ALTER TABLE pairs ADD COLUMN run_order INTEGER NOT NULL DEFAULT 0");
        database_.run("PRAGMA user_version = 2");
    });
}

void Journal::load() {
    Start start;
    database_.query("SELECT point FROM cached",
                    [&](const Database::Row& row) { start.cached.push_back(row.text(0)); });
    database_.query("SELECT seed FROM job", [&](const Database::Row& row) {
        start.seed = row.integer(0);
        start_ = start;
    });
    database_.query("SELECT file, digest FROM inputs",
                    [&](const Database::Row& row) { inputs_[row.text(0)] = row.text(1); });
    database_.query("SELECT benchmark, point, digest, seconds FROM builds", [&](const Database::Row& row) {
        builds_[{row.text(0), row.text(1)}] = {row.text(2), row.real(3)};
    });
    load_pairs();
}

void Journal::load_pairs() {
    std::map<std::int64_t, LoggedPair*> by_number;
    database_.query(
        "SELECT pair, benchmark, a, b, runs, seconds, a_timed_out, b_timed_out, a_error, b_error, run_order "
        "FROM pairs ORDER BY pair",
        [&](const Database::Row& row) {
            LoggedPair& pair = pairs_[{row.text(1), row.text(2), row.text(3)}].emplace_back();
            pair = {.a = {.timed_out = row.integer(6) != 0, .error = row.text(8)},
                    .b = {.timed_out = row.integer(7) != 0, .error = row.text(9)},
                    .runs = static_cast<std::size_t>(row.integer(4)),
                    .seconds = row.real(5),
                    .order = static_cast<Order>(std::clamp<std::int64_t>(row.integer(10), -1, 1))};
            last_pair_ = row.integer(0);
            by_number[last_pair_] = &pair;
            earlier_runs_ += pair.runs;
        });
    LoggedRun stray;
    const auto run_in = [&](const Database::Row& row) -> LoggedRun& {
        const auto found = by_number.find(row.integer(0));
        if (found == by_number.end()) return stray;
        return row.text(1) == "a" ? found->second->a : found->second->b;
    };
    database_.query(
        "SELECT pair, side, is_counter, name, value FROM readings", [&](const Database::Row& row) {
            if (row.integer(2) == 0 && (!std::isfinite(row.real(4)) || row.real(4) < 0))
                database_.reject("it is damaged");
            (row.integer(2) != 0 ? run_in(row).counters : run_in(row).values)[row.text(3)] = row.real(4);
        });
    database_.query("SELECT pair, side, name, error FROM gaps",
                    [&](const Database::Row& row) { run_in(row).gaps[row.text(2)] = row.text(3); });
}

void Journal::begin(const Start& start) {
    database_.transaction([&] {
        database_.run("INSERT INTO job VALUES (?)", {static_cast<std::int64_t>(start.seed)});
        for (const std::string& point : start.cached) database_.run("INSERT INTO cached VALUES (?)", {point});
    });
    start_ = start;
}

void Journal::note_inputs(const Params& inputs) {
    database_.transaction([&] {
        database_.run("DELETE FROM inputs");
        for (const auto& [file, digest] : inputs)
            database_.run("INSERT INTO inputs VALUES (?, ?)", {file, digest});
    });
    inputs_ = inputs;
}

std::optional<LoggedBuild> Journal::find_build(const std::string& benchmark, const std::string& point) const {
    const auto found = builds_.find({benchmark, point});
    return found != builds_.end() ? std::optional(found->second) : std::nullopt;
}

void Journal::add_build(const std::string& benchmark, const std::string& point, const LoggedBuild& build) {
    database_.run("INSERT OR REPLACE INTO builds VALUES (?, ?, ?, ?)",
                  {benchmark, point, build.digest, build.seconds});
    builds_[{benchmark, point}] = build;
}

void Journal::add_pair(const PairKey& key, const LoggedPair& pair) {
    const std::int64_t number = last_pair_ + 1;
    const auto add_samples = [&](const char* side, const LoggedRun& run) {
        for (const auto& [name, error] : run.gaps)
            database_.run("INSERT INTO gaps VALUES (?, ?, ?, ?)", {number, side, name, error});
        for (const bool is_counter : {false, true}) {
            for (const auto& [name, value] : is_counter ? run.counters : run.values)
                database_.run("INSERT INTO readings VALUES (?, ?, ?, ?, ?)",
                              {number, side, as_integer(is_counter), name, value});
        }
    };
    database_.transaction([&] {
        database_.run("INSERT INTO pairs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                      {number, std::get<0>(key), std::get<1>(key), std::get<2>(key),
                       static_cast<std::int64_t>(pair.runs), pair.seconds, as_integer(pair.a.timed_out),
                       as_integer(pair.b.timed_out), pair.a.error, pair.b.error,
                       static_cast<std::int64_t>(pair.order)});
        add_samples("a", pair.a);
        add_samples("b", pair.b);
    });
    last_pair_ = number;
    pairs_[key].push_back(pair);
}

bool Journal::holds_pair(const PairKey& key) const {
    return pairs_.contains(key) && !pairs_.at(key).empty();
}

LoggedPair Journal::take_pair(const PairKey& key) {
    std::deque<LoggedPair>& waiting = pairs_.at(key);
    LoggedPair pair = std::move(waiting.front());
    waiting.pop_front();
    return pair;
}

}  // namespace regress
