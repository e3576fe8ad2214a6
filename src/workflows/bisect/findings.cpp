#include "workflows/bisect/findings.hpp"

#include <algorithm>
#include <cmath>

#include "measure/row_test.hpp"
#include "util/ranges.hpp"

namespace regress::bisect {
namespace {

void turn_round(Row& row) {
    TestResult& result = row.result;
    std::swap(row.a, row.b);
    result.change = result.change == Change::up ? Change::down : Change::up;
    const bool is_finite = result.ratio.value_or(0) > 0;
    result.ratio = is_finite ? std::optional(1 / result.ratio.value_or(1)) : std::nullopt;
    const Interval old = result.interval.value_or(Interval());
    result.interval = old.low > 0 ? std::optional<Interval>({1 / old.high, 1 / old.low}) : std::nullopt;
}

bool is_unchecked(const Culprit& culprit) {
    return culprit.effects.front().confirmation.is_layout_unchecked;
}

bool is_same_cause(const Culprit& a, const Culprit& b) {
    return std::ranges::equal(a.candidates, b.candidates, {}, &Candidate::id, &Candidate::id);
}

void file(const Culprit& culprit, std::vector<Culprit>& list) {
    const auto known =
        std::ranges::find_if(list, [&](const Culprit& other) { return is_same_cause(culprit, other); });
    if (known == list.end()) {
        list.push_back(culprit);
        return;
    }
    for (const Effect& effect : culprit.effects) {
        if (!is_of(known->effects.back().confirmation, effect.confirmation.id, effect.confirmation.metric))
            known->effects.push_back(effect);
    }
}

// Without the points that could be on either side of the change, and those that no ratio describes, as from 0
// to 1.
std::vector<ChartPoint> chart_of(const search::CulpritSearch& search, const SearchSpace& space) {
    constexpr double largest_log_ratio = 25;
    std::vector<ChartPoint> chart;
    for (const search::ChartMark& mark : search.marks()) {
        if (!(std::abs(mark.log_ratio) < largest_log_ratio)) return {};
        const double spread = 2 * mark.error;
        if (spread > std::max(search.observations().size(), std::abs(mark.log_ratio)) / 2) continue;
        chart.push_back({space.candidate(mark.point), mark.depth, std::exp(mark.log_ratio),
                         Interval{std::exp(mark.log_ratio - spread), std::exp(mark.log_ratio + spread)}});
    }
    return chart;
}

// A change that was shown but not accounted for leaves the question open.
Verdict verdict_of(const Row& row, const std::vector<Search>& searches, const std::vector<Culprit>& found) {
    const Verdict verdict = row.verdict.value_or(Verdict::inconclusive);
    if (verdict != Verdict::regressed && verdict != Verdict::improved) return verdict;
    const auto explains = [&](const Culprit& culprit) {
        return !culprit.undone_by && !is_unchecked(culprit) &&
               is_of(culprit.effects.front().confirmation, row.id, row.metric);
    };
    const auto is_gradual = [&](const Search& search) {
        return is_of(row, search.id, search.metric) && search.residual == Residual::gradual;
    };
    return std::ranges::any_of(found, explains) || std::ranges::any_of(searches, is_gradual)
               ? verdict
               : Verdict::inconclusive;
}

}  // namespace

Culprit culprit_for(const search::Confirmation& cause, const Row& ends, const search::CulpritSearch& search,
                    const SearchSpace& space) {
    Row row = measure::paired_row(ends.id, ends.metric, cause.test, {cause.a}, {cause.b});
    row.threshold = ends.threshold;
    // Later pairs narrow the interval, but cannot take the confirmation back.
    row.result.change = ends.result.change;
    row.result.more_runs = 0;
    if (const auto ratio = row.result.ratio;
        ratio && !row.result.interval && search.observations().are_values_exact())
        row.result.interval = {*ratio, *ratio};
    if (space.goes_back(cause.points)) turn_round(row);
    row.verdict = verdict_for(row.result.change, row.metric.better);
    Culprit culprit = space.culprit(cause);
    // More than the whole is noise, unless something else went the other way.
    const double share = search.share_of(cause.contrast());
    culprit.effects = {{std::move(row), search.is_offset() ? share : std::min(share, 1.0)}};
    if (cause.drop) {
        const Candidate later = space.candidate(cause.drop->b);
        if (cause.is_undone) {
            culprit.undone_by = later;
            culprit.effects.front().explained = 0;
        }
        culprit.remark +=
            fmt::format("{}{} {}", culprit.remark.empty() ? "" : " ",
                        cause.is_undone ? "The bad end no longer has this change. It was undone by"
                                        : "A later change goes the other way:",
                        title_of(later));
    }
    return culprit;
}

Search summary_of(const search::CulpritSearch& search, const Row& ends, bool is_explained,
                  const SearchSpace& space) {
    Search summary{.id = ends.id,
                   .metric = ends.metric,
                   .residual = search.met_gradual_change() ? Residual::gradual : Residual::open,
                   .residual_ratio = search.residual()};
    if (is_explained && !search.met_gradual_change() && !search.has_clear_residual())
        summary.residual = search.is_offset() ? Residual::offset : Residual::none;
    summary.chart = chart_of(search, space);
    if (const auto& likeliest_segment = search.likeliest_segment();
        likeliest_segment && likeliest_segment->suspects > 0 && summary.residual == Residual::open) {
        summary.suspects = {space.candidate(likeliest_segment->steps.a),
                            space.candidate(likeliest_segment->steps.b), likeliest_segment->suspects,
                            likeliest_segment->probability};
    }
    return summary;
}

bool is_to_blame(const Culprit& culprit, bool any_regressed) {
    return (culprit.effects.front().confirmation.verdict == Verdict::regressed) == any_regressed &&
           !culprit.undone_by && !is_unchecked(culprit);
}

std::vector<stats::Pair> pairs_in(const Row& row) {
    const std::vector<double> a = row.a.value_or(Series()).samples;
    const std::vector<double> b = row.b.value_or(Series()).samples;
    std::vector<stats::Pair> pairs;
    for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) pairs.push_back({a[i], b[i]});
    return pairs;
}

void file_culprits(BisectReport& report, const std::vector<Culprit>& found) {
    const bool any_regressed = overall_verdict(report.ends.rows) == Verdict::regressed;
    for (const Culprit& culprit : found) {
        std::vector<Culprit>& others = is_unchecked(culprit) ? report.unchecked : report.other_changes;
        file(culprit, is_to_blame(culprit, any_regressed) ? report.culprits : others);
    }
}

void conclude(BisectReport& report, const std::vector<Culprit>& found) {
    file_culprits(report, found);
    report.verdict = Verdict::unchanged;
    for (const Row& row : report.ends.rows)
        report.verdict = std::min(report.verdict, verdict_of(row, report.searches, found));
}

BisectReport merged(BisectReport first, BisectReport second) {
    Report& ends = first.ends;
    append(ends.rows, second.ends.rows);
    ends.device_models.merge(second.ends.device_models);
    ends.runs += second.ends.runs;
    ends.builds += second.ends.builds;
    ends.seconds += second.ends.seconds;
    ends.interrupted = ends.interrupted || second.ends.interrupted;
    ends.notes.add(second.ends.notes);

    first.verdict = std::min(first.verdict, second.verdict);
    first.resumed_runs += second.resumed_runs;
    append(first.searches, second.searches);
    for (const Skipped& skipped : second.skipped) {
        if (!contains(first.skipped, skipped.error, &Skipped::error)) first.skipped.push_back(skipped);
    }

    std::vector<Culprit> found = std::exchange(first.culprits, {});
    append(found, second.culprits);
    append(found, first.other_changes);
    append(found, second.other_changes);
    append(found, second.unchecked);
    first.other_changes.clear();
    file_culprits(first, found);
    return first;
}

}  // namespace regress::bisect
