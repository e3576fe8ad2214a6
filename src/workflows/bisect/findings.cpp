#include "workflows/bisect/findings.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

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
    return std::ranges::equal(a.candidates, b.candidates, {}, &Candidate::id, &Candidate::id) &&
           a.packages == b.packages;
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

// A point that rests on one run or pair may be an outlier. It shows only if it agrees with sure ones around
// it.
bool agrees_with_neighbours(std::span<const search::ChartMark> marks, std::size_t at, double tolerance) {
    const auto is_sure = [](const search::ChartMark& mark) { return mark.error.has_value(); };
    const auto before = std::find_if(marks.rend() - static_cast<std::ptrdiff_t>(at), marks.rend(), is_sure);
    const auto after = std::ranges::find_if(marks.subspan(at), is_sure);
    const double from = before != marks.rend() ? before->log_ratio : 0;
    const double to = after != marks.end() ? after->log_ratio : from;
    return marks[at].log_ratio > std::min(from, to) - tolerance &&
           marks[at].log_ratio < std::max(from, to) + tolerance;
}

// The ends and each cause's two points, and those others that the runs place. None where no ratio describes
// the change, as from 0 to 1.
std::vector<ChartPoint> chart_of(const search::SearchResult& outcome, const SearchSpace& space) {
    constexpr double largest_log_ratio = 25;
    if (outcome.marks.empty()) return {};
    std::set<search::Point> needed{outcome.marks.front().point, outcome.marks.back().point};
    for (const search::Confirmation& cause : outcome.causes) needed.insert({cause.points.a, cause.points.b});
    const double size = std::abs(outcome.marks.back().log_ratio);
    std::vector<ChartPoint> chart;
    for (std::size_t at = 0; at < outcome.marks.size(); ++at) {
        const search::ChartMark& mark = outcome.marks[at];
        if (!(std::abs(mark.log_ratio) < largest_log_ratio)) return {};
        const double spread = 2 * mark.error.value_or(0);
        const bool is_sure = mark.error && spread <= std::max(size, std::abs(mark.log_ratio)) / 2;
        if (!is_sure && !needed.contains(mark.point) &&
            (mark.error || !agrees_with_neighbours(outcome.marks, at, std::min(size / 4, 0.15))))
            continue;
        ChartPoint& point =
            chart.emplace_back(ChartPoint{space.candidate(mark.point), mark.depth, std::exp(mark.log_ratio)});
        if (is_sure) point.interval = {std::exp(mark.log_ratio - spread), std::exp(mark.log_ratio + spread)};
    }
    return chart;
}

void share_out(const Row& ends, Search& search, const std::vector<Culprit*>& culprits) {
    const double whole = std::log(ends.result.ratio.value_or(0));
    if (!std::isfinite(whole) || whole == 0) return;
    std::vector<std::pair<Effect*, double>> parts;
    double rest = whole;
    for (Culprit* culprit : culprits) {
        for (Effect& effect : culprit->effects) {
            const double own = std::log(effect.confirmation.result.ratio.value_or(0));
            // One that the bad end lacks is told from its own side.
            if (is_of(effect.confirmation, ends.id, ends.metric) && !culprit->undone_by && std::isfinite(own))
                rest -= parts.emplace_back(&effect, std::copysign(own, whole)).second;
        }
    }
    search.residual_ratio = std::exp(rest);
    const bool is_surplus = rest / whole < 0;
    if (search.residual == Residual::offset && !is_surplus) search.residual = Residual::none;
    // Where there is no rest, more than the whole is noise.
    const double total = search.residual == Residual::none && is_surplus ? whole - rest : whole;
    for (const auto& [effect, own] : parts)
        effect->explained = ends.verdict == Verdict::unchanged ? 0 : own / total;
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

Culprit culprit_for(const search::Confirmation& cause, const Row& ends, bool are_values_exact,
                    const SearchSpace& space) {
    Row row{ends.id, ends.metric, Series{cause.a}, Series{cause.b}, std::nullopt, cause.result()};
    row.threshold = ends.threshold;
    // Later pairs narrow the interval, but cannot take the confirmation back.
    row.result.change = ends.result.change;
    row.result.more_runs = 0;
    if (const auto ratio = row.result.ratio; ratio && are_values_exact)
        row.result.interval = {*ratio, *ratio};
    if (space.goes_back(cause.points)) turn_round(row);
    row.verdict = verdict_for(row.result.change, row.metric.better);
    Culprit culprit = space.culprit(cause);
    culprit.effects = {{std::move(row), 1}};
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

Search summary_of(const search::SearchResult& outcome, const Row& ends, const SearchSpace& space) {
    Search summary{.id = ends.id,
                   .metric = ends.metric,
                   .residual = outcome.residual,
                   .chart = chart_of(outcome, space)};
    if (const auto& likeliest_segment = outcome.likeliest;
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

void share_out(BisectReport& report) {
    std::vector<Culprit*> culprits;
    for (std::vector<Culprit>* list : {&report.culprits, &report.other_changes, &report.unchecked}) {
        for (Culprit& culprit : *list) culprits.push_back(&culprit);
    }
    for (const Row& row : report.ends.rows) {
        const auto is_its = [&](const Search& search) { return is_of(row, search.id, search.metric); };
        if (const auto search = std::ranges::find_if(report.searches, is_its);
            search != report.searches.end())
            share_out(row, *search, culprits);
        // A first look at the ends had misled.
        if (row.verdict == Verdict::unchanged) std::erase_if(report.searches, is_its);
    }
}

void conclude(BisectReport& report, const std::vector<Culprit>& found) {
    file_culprits(report, found);
    share_out(report);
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
