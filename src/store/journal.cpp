#include "store/journal.hpp"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "util/errors.hpp"

namespace regress::store {
namespace {

constexpr const char* journal_advice = "add --fresh to start this bisect over";

constexpr std::array tables{
    "job (seed INTEGER NOT NULL)",
    "cached (point TEXT NOT NULL)",
    "inputs (file TEXT PRIMARY KEY, digest TEXT NOT NULL)",
    "builds (benchmark TEXT, point TEXT, digest TEXT, seconds REAL, PRIMARY KEY (benchmark, "
    "point))",
    "pairs (pair INTEGER PRIMARY KEY, benchmark TEXT, a TEXT, b TEXT, runs INTEGER, seconds REAL, "
    "a_timed_out INTEGER, b_timed_out INTEGER, a_error TEXT, b_error TEXT, "
    "run_order INTEGER NOT NULL DEFAULT 0)",
    "gaps (pair INTEGER, side TEXT, name TEXT, error TEXT)",
    "readings (pair INTEGER, side TEXT, is_counter INTEGER, name TEXT, value REAL)"};

}  // namespace

Journal::Journal(const fs::path& file) : database_(file, journal_advice) {
    const std::int64_t version = database_.run("PRAGMA user_version");
    if (version != 0 && version != format_version) {
        throw UsageError("{}: this journal has format version {}, and this regress knows only {}; {}{}",
                         file.string(), version, format_version,
                         version > format_version ? "upgrade regress, or " : "", journal_advice);
    }
    database_.require_whole();
    // A killed process loses nothing this way, and a power cut only the last pairs.
    database_.run("PRAGMA synchronous = NORMAL");
    database_.run("PRAGMA journal_mode = WAL");
    if (version == 0) {
        database_.transaction([&] {
            for (const char* table : tables) database_.run(fmt::format("CREATE TABLE {}", table));
            database_.run(fmt::format("PRAGMA user_version = {}", format_version));
        });
    }
    load();
}

void Journal::load() {
    Start start;
    database_.query("SELECT point FROM cached",
                    [&](const Database::Row& row) { start.cached.push_back(row.getColumn(0)); });
    database_.query("SELECT seed FROM job", [&](const Database::Row& row) {
        start.seed = row.getColumn(0).getInt64();
        start_ = start;
    });
    database_.query("SELECT file, digest FROM inputs", [&](const Database::Row& row) {
        inputs_[row.getColumn(0)] = row.getColumn(1).getString();
    });
    database_.query("SELECT benchmark, point, digest, seconds FROM builds", [&](const Database::Row& row) {
        builds_[{row.getColumn(0), row.getColumn(1)}] = {row.getColumn(2), row.getColumn(3)};
    });
    load_pairs();
}

void Journal::load_pairs() {
    std::map<std::int64_t, LoggedPair*> by_number;
    database_.query(
        "SELECT pair, benchmark, a, b, runs, seconds, a_timed_out, b_timed_out, a_error, b_error, run_order "
        "FROM pairs ORDER BY pair",
        [&](const Database::Row& row) {
            LoggedPair& pair = pairs_[{row.getColumn(1), row.getColumn(2), row.getColumn(3)}].emplace_back();
            pair = {.a = {.timed_out = row.getColumn(6).getInt64() != 0, .error = row.getColumn(8)},
                    .b = {.timed_out = row.getColumn(7).getInt64() != 0, .error = row.getColumn(9)},
                    .runs = static_cast<std::size_t>(row.getColumn(4).getInt64()),
                    .seconds = row.getColumn(5),
                    .order = static_cast<stats::Order>(
                        std::clamp<std::int64_t>(row.getColumn(10).getInt64(), -1, 1))};
            last_pair_ = row.getColumn(0).getInt64();
            by_number[last_pair_] = &pair;
            earlier_runs_ += pair.runs;
        });
    LoggedRun stray;
    const auto run_in = [&](const Database::Row& row) -> LoggedRun& {
        const auto found = by_number.find(row.getColumn(0).getInt64());
        if (found == by_number.end()) return stray;
        return row.getColumn(1).getString() == "a" ? found->second->a : found->second->b;
    };
    database_.query("SELECT pair, side, is_counter, name, value FROM readings",
                    [&](const Database::Row& row) {
                        const bool is_counter = row.getColumn(2).getInt() != 0;
                        const double value = row.getColumn(4);
                        if (!is_counter && (!std::isfinite(value) || value < 0))
                            database_.reject("it is damaged");
                        (is_counter ? run_in(row).counters : run_in(row).values)[row.getColumn(3)] = value;
                    });
    database_.query("SELECT pair, side, name, error FROM gaps", [&](const Database::Row& row) {
        run_in(row).gaps[row.getColumn(2)] = row.getColumn(3).getString();
    });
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
                              {number, side, static_cast<std::int64_t>(is_counter), name, value});
        }
    };
    database_.transaction([&] {
        database_.run(
            "INSERT INTO pairs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            {number, std::get<0>(key), std::get<1>(key), std::get<2>(key),
             static_cast<std::int64_t>(pair.runs), pair.seconds, static_cast<std::int64_t>(pair.a.timed_out),
             static_cast<std::int64_t>(pair.b.timed_out), pair.a.error, pair.b.error,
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

std::size_t Journal::keys_under(const std::string& title) const {
    return std::ranges::count(pairs_, title, [](const auto& each) { return std::get<0>(each.first); });
}

LoggedPair Journal::take_pair(const PairKey& key) {
    std::deque<LoggedPair>& waiting = pairs_.at(key);
    LoggedPair pair = std::move(waiting.front());
    waiting.pop_front();
    return pair;
}

}  // namespace regress::store
