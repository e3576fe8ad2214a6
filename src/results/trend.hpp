// Benchmarks over many commits: what `regress history` reports.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/note.hpp"
#include "results/row.hpp"

namespace regress::inline results {

// One job's result for one commit. A run that failed is one too, with NaN for its value.
struct HistoryPoint {
    std::string commit;
    double value = 0;
    std::int64_t time = 0;   // of the commit, in seconds since 1970; 0 if unknown
    std::string job;         // tells the results for one commit apart; empty for a row of a table
    std::string definition;  // equal while the benchmark's options stay the same
    std::string options;     // with which regress bisect would measure it, as a command line
    std::size_t row = 0;     // of its table, from 1; it is not stored

    [[nodiscard]] bool has_failed() const { return std::isnan(value); }
};

struct HistorySeries {
    BenchmarkId id;
    Metric metric;
    std::string platform;
    std::vector<HistoryPoint> points;

    // Of a series from another program's file. None of these is stored.
    bool is_direction_assumed = false;
    std::vector<Note> notes;
    Params labels;                     // what else the file says of each commit, such as its compiler
    bool is_direction_stated = false;  // by the file itself

    [[nodiscard]] bool has_values() const { return !std::ranges::all_of(points, &HistoryPoint::has_failed); }
};

enum class TrendKind : std::uint8_t {
    step,
    within_commit,  // one commit has results at both levels, so its code is not the cause
    creep,
    unconfirmed,  // the newest points have jumped, and are too few to be a new level
};

inline std::string_view name_of(TrendKind kind) {
    constexpr std::array<std::string_view, 4> names{"step", "within_commit", "creep", "unconfirmed"};
    return names.at(static_cast<std::size_t>(kind));
}

struct TrendChange {
    std::size_t index = 0;  // of the first point that it affects
    std::string commit;     // of that point
    double before = 0;
    double after = 0;
    std::string subject;        // where the repository has the commit
    bool is_redefined = false;  // the benchmark's own options changed there
    std::string bisect;         // the command that searches its range
    TrendKind kind = TrendKind::step;
    std::size_t earliest = 0;  // the points at which a step could be, or over which a creep goes on
    std::size_t latest = 0;
    std::string remark;      // what else changed there
    bool is_shared = false;  // it is part of a SharedMove
    bool is_recent = false;  // it counts against a RecentCheck

    [[nodiscard]] std::optional<double> ratio() const {
        return before != 0 ? std::optional(after / before) : std::nullopt;
    }
};

struct Trend {
    BenchmarkId id;
    Metric metric;
    std::string platform;
    std::vector<std::string> commits;  // oldest first
    std::vector<double> values;        // one for each
    std::vector<TrendChange> changes;  // in order

    [[nodiscard]] bool is_for_the_worse(const TrendChange& change) const {
        return (change.after > change.before) == (metric.better == Better::lower);
    }

    [[nodiscard]] Verdict verdict_of(const TrendChange& change) const {
        if (change.kind == TrendKind::within_commit || change.kind == TrendKind::unconfirmed)
            return Verdict::inconclusive;
        return is_for_the_worse(change) ? Verdict::regressed : Verdict::improved;
    }
};

// Most series of one platform moved at the same commit.
struct SharedMove {
    std::string platform;
    std::string commit;
    std::string subject;
    TrendKind kind = TrendKind::step;
    std::size_t moved = 0;
    std::size_t measured = 0;        // the series that have that commit
    std::optional<Interval> ratios;  // the least and the greatest
    std::string bisect;              // of the series that got worst
};

// Whether anything regressed in the newest commits.
struct RecentCheck {
    std::size_t commits = 0;
    Verdict verdict = Verdict::inconclusive;
    std::vector<std::string> too_short;  // the titles of the series that could not be checked
    std::vector<std::string> stopped;
    std::string unmeasured;                 // the tip, if it has no result at all
    std::vector<std::string> new_platform;  // the series that began on one, at a worse level
};

struct HistoryReport {
    std::vector<Trend> series;
    double threshold = 0;
    Notes notes;
    std::vector<SharedMove> shared_moves;
    std::optional<RecentCheck> recent;
};

}  // namespace regress::inline results
