// Benchmarks over many commits: what `regress history` reports.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "results/note.hpp"
#include "results/row.hpp"

namespace regress::inline results {

// One job's result for one commit.
struct HistoryPoint {
    std::string commit;
    double value = 0;
    std::int64_t time = 0;   // of the commit, in seconds since 1970; 0 if unknown
    std::string job;         // tells the results for one commit apart; empty for a row of a table
    std::string definition;  // equal while the benchmark's options stay the same
    std::string options;     // with which regress bisect would measure it, as a command line
};

struct HistorySeries {
    BenchmarkId id;
    Metric metric;
    std::string platform;
    std::vector<HistoryPoint> points;

    // Of a series from a table. Neither is stored.
    bool is_direction_assumed = false;
    std::vector<Note> notes;
};

struct TrendChange {
    std::size_t index = 0;  // of the first point after it
    std::string commit;     // of that point
    double before = 0;
    double after = 0;
    std::string subject;        // where the repository has the commit
    bool is_redefined = false;  // the benchmark's own options changed there
    std::string bisect;         // the command that searches its range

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
    std::vector<TrendChange> changes;

    [[nodiscard]] Verdict verdict_of(const TrendChange& change) const {
        return verdict_for(change.after > change.before ? Change::up : Change::down, metric.better);
    }
};

struct HistoryReport {
    std::vector<Trend> series;
    double threshold = 0;
    Notes notes;
};

}  // namespace regress::inline results
