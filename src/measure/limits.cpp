#include "measure/limits.hpp"

#include <fmt/core.h>

#include "results/note_kinds.hpp"
#include "results/units.hpp"
#include "stats/summary.hpp"

namespace regress::measure {
namespace {

std::optional<double> bound_for(const Limit& limit, std::string_view unit) {
    // A size for each operation is a size.
    if (unit.ends_with("/op") && !limit.unit.ends_with("/op")) unit.remove_suffix(3);
    const std::optional<double> factor = conversion(limit.unit, unit);
    return factor ? std::optional(limit.value * *factor) : std::nullopt;
}

// A regression stays one, so that a gate goes on to find its culprit. No waiver of it covers the limit.
void break_limit(Row& row, const std::string& why, Notes& notes) {
    if (row.verdict == Verdict::regressed) {
        row.is_beyond_limit = true;
        notes.add(note::beyond_limit(title_of(row.id), why));
    } else if (row.verdict != Verdict::failed && row.verdict != Verdict::removed) {
        row.verdict = Verdict::failed;
        row.error = why;
    }
}

void hold_to(double bound, Row& row, Notes& notes) {
    const std::optional<Series>& side = row.b ? row.b : row.a;
    if (!side || side->samples.empty()) return;
    const double median = stats::median(side->samples);
    const bool is_upper = row.metric.better == Better::lower;
    constexpr double rounding = 1e-9;
    if (is_upper ? median <= bound * (1 + rounding) : median >= bound * (1 - rounding)) return;
    break_limit(row,
                fmt::format("its {} of {} is {} the limit of {}", row.metric.name,
                            format_value(median, row.metric.unit), is_upper ? "over" : "under",
                            format_value(bound, row.metric.unit)),
                notes);
}

}  // namespace

void enforce_limits(const std::vector<Limit>& limits, std::vector<Row>& rows, Notes& notes) {
    for (const Limit& limit : limits) {
        bool fits = false;
        for (Row& row : rows) {
            const std::optional<double> bound = bound_for(limit, row.metric.unit);
            if (bound) hold_to(*bound, row, notes);
            fits = fits || bound.has_value();
        }
        if (fits) continue;
        for (Row& row : rows) {
            break_limit(row,
                        fmt::format("the limit of {} fits none of its metrics; write it {}",
                                    format_value(limit.value, limit.unit),
                                    row.metric.unit.empty() ? "as a bare number, or give --unit"
                                                            : "in " + row.metric.unit),
                        notes);
        }
    }
}

}  // namespace regress::measure
