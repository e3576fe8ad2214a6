#include "workflows/bisect/row_search.hpp"

#include <fmt/core.h>
#include <cmath>
#include "measure/layout_check.hpp"
#include "results/units.hpp"
#include "stats/layout_test.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "workflows/bisect/check.hpp"
#include "workflows/bisect/findings.hpp"
#include "workflows/bisect/metric_oracle.hpp"

namespace regress::bisect {

namespace {

// Ends a search of the programs as built, which has come down to changes that layout could explain.
class NeedsLayouts : public std::exception {};

}  // namespace

RowSearch::RowSearch(Setup setup, Row row, std::vector<stats::Pair> pairs, std::vector<stats::Pair> as_built,
                     std::uint64_t seed)
    : setup_(std::move(setup)),
      row_(std::move(row)),
      pairs_(std::move(pairs)),
      as_built_(std::move(as_built)),
      seed_(seed) {}

bool RowSearch::minds_layout() const {
    return setup_.metric->layouts != 0U && !row_.result.some_runs_only && measure::depends_on_layout(row_);
}

const measure::LayoutPlan& RowSearch::layout_plan() const {
    return setup_.oracle->plan_layouts(setup_.metric->layouts.value_or(0));
}

stats::LayoutTest RowSearch::test_over_layouts(search::PointPair points, const stats::TestParams& params,
                                               stats::LayoutDesign design) {
    const std::string& key = setup_.metric->key;
    stats::LayoutTest test(params, design, ++seed_);
    while (!test.settled()) {
        setup_.benchmark->want({key});
        const auto [a, b] = setup_.oracle->run(points, design);
        if (a.gaps.contains(key) || b.gaps.contains(key))
            throw Failure((a.gaps.contains(key) ? a : b).gaps.at(key));
        if (a.values.contains(key) && b.values.contains(key)) test.add(measure::pair_of(a, b, key));
    }
    return test;
}

void RowSearch::search_in_the_best_way() {
    const search::PointPair ends = setup_.shared->ends;
    if (row_.layouts && layout_plan().design.layouts == 0) {
        search({ends, pairs_, row_.result}, true);
        return;
    }
    try {
        if (row_.layouts && layout_plan().is_quick) throw NeedsLayouts();
        search({ends, pairs_, row_.result}, false);
        check_culprits_over_layouts();
        return;
    } catch (const NeedsLayouts&) {
        setup_.progress->step("Searching over code layouts, as these could explain what is left.");
    }
    const stats::LayoutTest test = test_over_layouts(ends, setup_.params, {});
    if (test.result().change == row_.result.change) search({ends, test.pairs(), test.result()}, true);
}

void RowSearch::run() {
    try {
        search_in_the_best_way();
    } catch (const search::Unusable& unusable) {
        findings_.error = setup_.shared->errors.at(unusable.point);
    } catch (const Failure& failure) {
        findings_.error = failure.what();
    }
}

void RowSearch::search(const search::EndsComparison& ends, bool samples_layouts) {
    MetricOracle oracle(*setup_.oracle, *setup_.benchmark, *setup_.metric, *setup_.space, *setup_.progress);
    oracle.samples_layouts = samples_layouts;
    if (!samples_layouts && minds_layout()) {
        oracle.on_size = [this](double size) {
            if (size < std::log1p(measure::reach_of_layout) && layout_plan().is_quick) throw NeedsLayouts();
        };
    }
    search::CulpritSearch search(oracle, ends, setup_.params.threshold, setup_.params.alpha, seed_++,
                                 setup_.effort);
    std::vector<search::Confirmation> causes;
    try {
        setup_.space->search(search, causes);
    } catch (...) {
        keep(search, causes, false, samples_layouts);
        throw;
    }
    keep(search, causes,
         !causes.empty() && causes.size() == search.causes().size() && !search.likeliest_segment(),
         samples_layouts);
}

void RowSearch::keep(const search::CulpritSearch& search, const std::vector<search::Confirmation>& causes,
                     bool is_explained, bool sampled_layouts) {
    // A second search that was cut short must not lose the large changes that the first had confirmed.
    if (!is_explained && causes.size() < findings_.culprits.size()) return;
    const SearchSpace& space = *setup_.space;
    findings_ = {.summary = summary_of(search, row_, is_explained, space)};

    for (const search::Confirmation& cause : causes) {
        Culprit& culprit = findings_.culprits.emplace_back(culprit_for(cause, row_, search, space));
        Row& confirmation = culprit.effects.front().confirmation;
        confirmation.timed_out = setup_.oracle->ever_timed_out(cause.points);
        const search::PointPair points = findings_.points.emplace_back(
            space.goes_back(cause.points) ? cause.points.reversed() : cause.points);
        culprit.check_options = options_to_compare(space.side_of(points.a), space.side_of(points.b),
                                                   *setup_.planned, row_, space.spec());
        if (!sampled_layouts) continue;
        if (const std::string obstacle = setup_.oracle->layout_obstacle(points); !obstacle.empty()) {
            findings_.notes.push_back(measure::unchecked_layout_note(obstacle));
        } else {
            confirmation.layouts = {cause.a.size(), stats::layout_spread(pairs_in(confirmation), as_built_)};
        }
    }
    const search::Observations& seen = search.observations();
    if (seen.overlooked() > seen.least_size())
        findings_.notes.push_back(
            fmt::format("A further change of up to {:.0f}%{} was not ruled out. To look for it, {}.",
                        100 * std::expm1(seen.overlooked()), setup_.on_row,
                        setup_.effort == search::Effort::thorough ? "bisect on either side of the culprit"
                                                                  : "add --thorough"));
    if (!seen.trusts_identical_builds())
        findings_.notes.emplace_back(
            "Identical builds were first taken as one suspect, but the runs disagreed, so that shortcut was "
            "dropped. Does a run read more than the build makes?");
}

void RowSearch::check_culprits_over_layouts() {
    for (std::size_t place = findings_.culprits.size(); minds_layout() && place-- > 0;) {
        const Culprit& culprit = findings_.culprits[place];
        Row row = culprit.effects.front().confirmation;
        if (!measure::may_be_layout(row)) continue;
        if (!layout_plan().obstacle.empty()) {
            findings_.notes.push_back(measure::unchecked_layout_note(layout_plan().obstacle));
            continue;
        }
        // This note stays if the job ends here.
        findings_.notes.push_back(measure::unchecked_layout_note("the search ended first"));
        const double margin = setup_.params.threshold / 2;
        const stats::LayoutTest test = test_over_layouts(
            findings_.points[place], {margin, setup_.params.alpha, margin}, layout_plan().design);
        const double as_built = row.result.ratio.value_or(1);
        if (const std::string obstacle = setup_.oracle->layout_obstacle(findings_.points[place]);
            !obstacle.empty()) {
            findings_.notes.back() = measure::unchecked_layout_note(obstacle);
        } else if (test.result().change == row.result.change) {
            findings_.notes.pop_back();
            measure::judge_over_layouts(row, test, pairs_in(row));
            findings_.culprits[place].effects.front().confirmation = row;
        } else {
            // A commit is named only on evidence, so one that is still in doubt goes too.
            findings_.notes.back() =
                test.speaks_against(as_built)
                    ? measure::only_layout_note(title_of(culprit.candidates.back()), as_built, test.layouts())
                    : fmt::format(
                          "As built, {} differs by {}, but {} layouts could not tell that from code layout. "
                          "Try a larger --layouts.",
                          title_of(culprit.candidates.back()), format_ratio(as_built, std::nullopt),
                          test.layouts());
            findings_.culprits.erase(findings_.culprits.begin() + static_cast<std::ptrdiff_t>(place));
            findings_.points.erase(findings_.points.begin() + static_cast<std::ptrdiff_t>(place));
            if (findings_.summary) {
                findings_.summary->residual = Residual::open;
                findings_.summary->residual_ratio *= as_built;
            }
        }
    }
}

}  // namespace regress::bisect
