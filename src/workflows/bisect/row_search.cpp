#include "workflows/bisect/row_search.hpp"

#include <cmath>
#include "results/note_kinds.hpp"
#include "stats/layout_test.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/bisect/findings.hpp"
#include "workflows/bisect/metric_oracle.hpp"

namespace regress::bisect {

RowSearch::RowSearch(Setup setup, Row row, std::vector<stats::Pair> pairs, std::uint64_t seed)
    : setup_(std::move(setup)), row_(std::move(row)), pairs_(std::move(pairs)), seed_(seed) {}

void RowSearch::run(stats::Alpha alpha) {
    try {
        // A commit that only moved code passes the confirmation, so the checks need alpha of their own.
        has_links_ = setup_.oracle->has_links();
        const bool may_check =
            measure::minds_layout(*setup_.metric) && !setup_.oracle->varies_layouts() && has_links_;
        stats::Alpha for_checks = alpha.take(may_check ? 0.5 : 0);
        search(std::move(alpha));
        for (std::size_t place = findings_.culprits.size(); place-- > 0;) {
            const double ratio =
                findings_.culprits[place].effects.front().confirmation.result.ratio.value_or(1);
            if (check_layouts(findings_.culprits[place], findings_.points[place], for_checks)) continue;
            findings_.culprits.erase(findings_.culprits.begin() + static_cast<std::ptrdiff_t>(place));
            findings_.points.erase(findings_.points.begin() + static_cast<std::ptrdiff_t>(place));
            if (!findings_.summary) continue;
            findings_.summary->residual = Residual::open;
            findings_.summary->residual_ratio *= ratio;
        }
    } catch (const search::Unusable& unusable) {
        findings_.error = setup_.shared->errors.at(unusable.point);
    } catch (const Failure& failure) {
        findings_.error = failure.what();
    }
}

void RowSearch::search(stats::Alpha alpha) {
    MetricOracle oracle(*setup_.oracle, *setup_.benchmark, *setup_.metric, *setup_.space, *setup_.progress);
    oracle.expect_times_like(row_);
    search::CulpritSearch search(oracle, {setup_.shared->ends, pairs_, row_.result},
                                 row_.threshold.value_or(settings::defaults::paired_threshold),
                                 std::move(alpha), seed_++, setup_.effort);
    std::vector<search::Confirmation> causes;
    try {
        setup_.space->search(search, causes);
    } catch (...) {
        keep(search, causes, false);
        throw;
    }
    keep(search, causes,
         !causes.empty() && causes.size() == search.causes().size() && !search.likeliest_segment());
}

void RowSearch::keep(const search::CulpritSearch& search, const std::vector<search::Confirmation>& causes,
                     bool is_explained) {
    const SearchSpace& space = *setup_.space;
    findings_ = {.summary = summary_of(search, row_, is_explained, space)};

    for (const search::Confirmation& cause : causes) {
        Culprit& culprit = findings_.culprits.emplace_back(culprit_for(cause, row_, search, space));
        Row& confirmation = culprit.effects.front().confirmation;
        confirmation.timed_out = setup_.oracle->ever_timed_out(cause.points);
        findings_.points.push_back(space.goes_back(cause.points) ? cause.points.reversed() : cause.points);
        // Until `check_layouts` says otherwise, since the job may end before.
        confirmation.is_layout_unchecked =
            measure::minds_layout(*setup_.metric) && measure::may_be_layout(confirmation) && has_links_;
    }
    const search::Observations& seen = search.observations();
    if (seen.overlooked() > seen.least_size())
        findings_.notes.add(note::further_change(
            std::lround(100 * std::expm1(seen.overlooked())), setup_.on_row,
            setup_.effort == search::Effort::thorough ? "bisect on either side of the culprit"
                                                      : "add --thorough"));
    if (!seen.trusts_identical_builds()) findings_.notes.add(note::builds_not_identical());
}

bool RowSearch::check_layouts(Culprit& culprit, search::PointPair points, stats::Alpha& alpha) {
    Row& row = culprit.effects.front().confirmation;
    if (!measure::minds_layout(*setup_.metric)) return true;
    if (setup_.oracle->varies_layouts() && !setup_.oracle->layout_obstacle(points)) {
        row.layouts = {row.a.value_or(Series()).size(), stats::layout_spread(pairs_in(row), {})};
        row.is_layout_unchecked = false;
        return true;
    }
    if (!measure::may_be_layout(row)) return true;
    const measure::CheckPlan& plan = setup_.oracle->plan_check();
    if (const auto obstacle = plan.obstacle ? plan.obstacle : setup_.oracle->layout_obstacle(points)) {
        row.is_layout_unchecked = !plan.obstacle || plan.obstacle->is_failure;
        findings_.notes.add(note::layout_unchecked(measure::percent_within_layout, obstacle->why));
        return true;
    }
    // Only one direction counts, which has half of a test's alpha.
    const double margin = row_.threshold.value_or(settings::defaults::paired_threshold) / 2;
    stats::LayoutTest test({margin, alpha.take_next().spend() * (plan.design.layouts > 0 ? 2 : 1), margin},
                           plan.design, ++seed_);
    const std::string& key = setup_.metric->key;
    stats::run_until(test, [&] {
        for (;;) {
            setup_.benchmark->want({key});
            const auto [a, b] = setup_.oracle->run(points, plan.design, test.pairs().size());
            if (a.gaps.contains(key) || b.gaps.contains(key))
                throw Failure((a.gaps.contains(key) ? a : b).gaps.at(key));
            if (a.values.contains(key) && b.values.contains(key))
                return std::optional(measure::pair_of(a, b, key));
        }
    });
    const double as_built = row.result.ratio.value_or(1);
    const std::string title = title_of(culprit.candidates.back());
    if (test.result().change == row.result.change) {
        measure::judge_over_layouts(row, test, pairs_in(row));
    } else if (test.speaks_against(as_built)) {
        findings_.notes.add(note::only_layout(title, {as_built}, count_of(test.layouts(), "layout")));
        return false;
    } else {
        findings_.notes.add(note::too_few_layouts(title, {as_built}, test.layouts()));
    }
    return true;
}

}  // namespace regress::bisect
