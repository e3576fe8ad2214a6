#include "workflows/bisect/row_search.hpp"

#include <cmath>
#include "results/note_kinds.hpp"
#include "stats/layout_test.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/bisect/findings.hpp"

namespace regress::bisect {
namespace {

// `culprit` has all the search's runs, and `earlier` what was done with it when it was confirmed.
void add_what_was_learnt(Culprit& culprit, Culprit earlier) {
    Row& row = culprit.effects.front().confirmation;
    Row& then = earlier.effects.front().confirmation;
    if (then.layouts && then.layouts->as_built) {
        row = then;
    } else {
        row.layouts = then.layouts;
        row.is_layout_unchecked = then.is_layout_unchecked;
        row.explanation = std::move(then.explanation);
    }
    culprit.diffstat = std::move(earlier.diffstat);
    culprit.hunks = std::move(earlier.hunks);
    culprit.hunks_searched = earlier.hunks_searched;
    culprit.revert = std::move(earlier.revert);
}

}  // namespace

RowSearch::RowSearch(Setup setup, stats::Alpha alpha, std::uint64_t seed)
    : setup_(std::move(setup)),
      alpha_(std::move(alpha)),
      seed_(seed),
      oracle_(*setup_.oracle, *setup_.benchmark, *setup_.metric, *setup_.space, *setup_.progress) {
    const measure::MetricSpec& spec = *setup_.metric;
    if (!setup_.oracle->can_run_singly() || !setup_.space->are_steps_causes() || spec.precision > 0) return;
    singles_.emplace(oracle_,
                     search::SingleRunSearch::Setup{
                         setup_.shared->ends, spec.metric.better == Better::lower ? Change::up : Change::down,
                         setup_.effort, ~seed});
}

void RowSearch::guarded(const std::function<void()>& work) {
    try {
        work();
    } catch (const search::Unusable& unusable) {
        findings_.error = setup_.shared->errors.at(unusable.point);
    } catch (const Failure& failure) {
        findings_.error = failure.what();
    }
}

void RowSearch::warm_ends_up() {
    if (singles_) guarded([&] { singles_->warm_ends_up(); });
}

bool RowSearch::answer_early(const Row& so_far, const std::vector<stats::Pair>& pairs) {
    if (!so_far.error.empty()) return false;
    row_ = so_far;
    guarded([&] { search_singly(pairs); });
    return !findings_.error.empty() || (singles_ && singles_->is_complete() && row_of_ends());
}

void RowSearch::run(const Row& row, const std::vector<stats::Pair>& pairs) {
    row_ = row;
    has_run_ = true;
    guarded([&] {
        if (singles_ && !row.result.some_runs_only) search_singly(pairs);
        if (!singles_ || !singles_->is_complete()) search_in_pairs(pairs);
    });
}

void RowSearch::begin() {
    if (for_checks_) return;
    // A commit that only moved code passes the confirmation, so the checks need alpha of their own.
    has_links_ = setup_.oracle->has_links();
    const bool may_check =
        measure::minds_layout(*setup_.metric) && !setup_.oracle->varies_layouts() && has_links_;
    for_checks_.emplace(alpha_.take(may_check ? 0.5 : 0));
    oracle_.expect_times_like(row_);
    setup_.prepare(row_);
}

void RowSearch::search_singly(const std::vector<stats::Pair>& pairs) {
    if (!singles_) return;
    search::SingleRunSearch& singles = *singles_;
    const double threshold = row_.threshold.value_or(settings::defaults::paired_threshold);
    const std::optional<Change> direction =
        singles.plain_change(pairs, std::max(threshold, setup_.metric->margin));
    if (!direction || (row_.result.change != Change::unknown && row_.result.change != direction)) return;
    row_.result.change = *direction;
    if (!row_.result.ratio || row_.verdict == Verdict::inconclusive)
        row_.result.ratio = singles.ratio_of_ends();
    begin();
    try {
        singles.search(setup_.space->path(), *setup_.space, alpha_);
        if (const auto& cause = singles.cause()) examine(*cause, singles.log().are_values_exact());
    } catch (...) {
        keep(singles.outcome());
        throw;
    }
    if (singles.cause()) keep(singles.outcome());
}

void RowSearch::search_in_pairs(const std::vector<stats::Pair>& pairs) {
    begin();
    SearchSpace& space = *setup_.space;
    search::CulpritSearch search(oracle_, {setup_.shared->ends, pairs, row_.result},
                                 row_.threshold.value_or(settings::defaults::paired_threshold),
                                 std::move(alpha_), seed_++, setup_.effort);
    if (singles_) search.take_over(singles_->as_pairs(), singles_->cause_towards(row_.result.change));
    const auto examine_cause = [&](const search::Confirmation& cause) {
        examine(cause, search.observations().are_values_exact());
    };
    if (space.are_steps_causes()) search.on_cause = examine_cause;
    std::vector<search::Confirmation> behind;
    const auto outcome = [&] {
        search::SearchResult found = search.outcome();
        if (space.are_steps_causes()) return found;
        if (behind.size() < found.causes.size() && found.residual != Residual::gradual)
            found.residual = Residual::open;
        found.causes = behind;
        return found;
    };
    try {
        search.search(space.path(), space);
        space.add_causes_behind(search, behind);
        std::ranges::for_each(behind, examine_cause);
    } catch (...) {
        keep(outcome());
        throw;
    }
    keep(outcome());
}

search::PointPair RowSearch::points_of(const search::Confirmation& cause) const {
    return setup_.space->goes_back(cause.points) ? cause.points.reversed() : cause.points;
}

Culprit RowSearch::culprit_of(const search::Confirmation& cause, bool are_values_exact) const {
    Culprit culprit = culprit_for(cause, row_, are_values_exact, *setup_.space);
    Row& confirmation = culprit.effects.front().confirmation;
    confirmation.timed_out = setup_.oracle->ever_timed_out(cause.points);
    // Until `check_layouts` says otherwise, since the job may end before.
    confirmation.is_layout_unchecked =
        measure::minds_layout(*setup_.metric) && measure::may_be_layout(confirmation) && has_links_;
    return culprit;
}

void RowSearch::examine(const search::Confirmation& cause, bool are_values_exact) {
    std::optional<Culprit>& examined = examined_[cause.points];
    Culprit& culprit = examined.emplace(culprit_of(cause, are_values_exact));
    const search::PointPair points = points_of(cause);
    culprit.diffstat =
        plan::diffstat_between(setup_.space->side_of(points.a), setup_.space->side_of(points.b));
    if (check_layouts(culprit, points)) {
        setup_.study(culprit, points,
                     verdict_for(row_.result.change, row_.metric.better) == Verdict::regressed);
    } else {
        examined.reset();
    }
}

void RowSearch::keep(const search::SearchResult& outcome) {
    findings_ = {.notes = layout_notes_};
    Search& summary = findings_.summary.emplace(summary_of(outcome, row_, *setup_.space));
    for (const search::Confirmation& cause : outcome.causes) {
        const auto examined = examined_.find(cause.points);
        if (examined != examined_.end() && !examined->second) {
            summary.residual = Residual::open;
            continue;
        }
        Culprit& culprit = findings_.culprits.emplace_back(culprit_of(cause, outcome.are_values_exact));
        findings_.points.push_back(points_of(cause));
        if (examined != examined_.end()) add_what_was_learnt(culprit, examined->second.value_or(culprit));
    }
    if (outcome.overlooked > 0)
        findings_.notes.add(note::further_change(
            std::lround(100 * std::expm1(outcome.overlooked)), setup_.on_row,
            setup_.effort == search::Effort::thorough ? "bisect on either side of the culprit"
                                                      : "add --thorough"));
    if (!outcome.trusts_identical_builds) findings_.notes.add(note::builds_not_identical());
}

std::optional<Row> RowSearch::row_of_ends() const {
    if (!singles_ || findings_.culprits.empty() ||
        findings_.culprits.front().effects.front().confirmation.is_layout_unchecked)
        return std::nullopt;
    Row row{row_.id,
            row_.metric,
            row_.a,
            row_.b,
            verdict_for(row_.result.change, row_.metric.better),
            {.change = row_.result.change,
             .ratio = singles_->ratio_of_ends(),
             .interval = singles_->interval_of_ends(),
             .alpha = row_.result.alpha}};
    row.threshold = row_.threshold;
    return row;
}

bool RowSearch::check_layouts(Culprit& culprit, search::PointPair points) {
    Row& row = culprit.effects.front().confirmation;
    if (!measure::minds_layout(*setup_.metric)) return true;
    if (setup_.oracle->varies_layouts() && !setup_.oracle->layout_obstacle(points)) {
        row.layouts = {pairs_in(row).size(), stats::layout_spread(pairs_in(row), {})};
        row.is_layout_unchecked = false;
        return true;
    }
    if (!measure::may_be_layout(row) || !for_checks_) return true;
    const measure::CheckPlan& plan = setup_.oracle->plan_check();
    if (const auto obstacle = plan.obstacle ? plan.obstacle : setup_.oracle->layout_obstacle(points)) {
        row.is_layout_unchecked = !plan.obstacle || plan.obstacle->is_failure;
        layout_notes_.add(note::layout_unchecked(measure::percent_within_layout, obstacle->why));
        return true;
    }
    // Only one direction counts, which has half of a test's alpha.
    const double margin =
        row_.threshold.value_or(settings::defaults::paired_threshold) * search::margin_of_threshold;
    stats::LayoutTest test(
        {margin, for_checks_->take_next().spend() * (plan.design.layouts > 0 ? 2 : 1), margin}, plan.design,
        ++seed_);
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
        layout_notes_.add(note::only_layout(title, {as_built}, count_of(test.layouts(), "layout")));
        return false;
    } else {
        layout_notes_.add(note::too_few_layouts(title, {as_built}, test.layouts()));
    }
    return true;
}

}  // namespace regress::bisect
