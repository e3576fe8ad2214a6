#include "measure/layout_check.hpp"

#include <fmt/core.h>
#include <algorithm>
#include "results/units.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::measure {

namespace {

// With fewer, the result as built stands.
constexpr std::size_t least_layouts = 2;
// Where layouts are sampled from the start, these only give the size as built.
constexpr std::size_t pairs_as_built = 16;

}  // namespace

LayoutCheck::Runs LayoutCheck::runs_of(std::vector<Benchmark>& benchmarks, Sampler& sampler) {
    const auto plan = [&](std::size_t place, std::size_t asked) {
        return plan_layouts(benchmarks[place].a, benchmarks[place].b, asked);
    };
    const auto pair = [&](std::size_t place, stats::LayoutDesign design,
                          std::size_t pairs_so_far) -> std::optional<std::pair<Sample, Sample>> {
        if (!sampler.budget().affords(2)) return std::nullopt;
        const LayoutScope scope(benchmarks[place].a, benchmarks[place].b, design, pairs_so_far, sampler);
        return sampler.pair(benchmarks[place].a, benchmarks[place].b);
    };
    return {plan, pair};
}

LayoutCheck::LayoutCheck(Comparison& comparison, std::vector<Benchmark>& benchmarks, Runs runs,
                         std::uint64_t seed)
    : comparison_(&comparison),
      benchmarks_(&benchmarks),
      runs_(std::move(runs)),
      random_(seed),
      entries_(benchmarks.size()) {
    for (std::size_t place = 0; place < benchmarks.size(); ++place) {
        for (const MetricSpec& spec : benchmarks[place].specs) {
            if (spec.layouts > 0U && depends_on_layout({spec.id, spec.metric}))
                entries_[place].waiting.push_back(&spec);
        }
    }
}

void LayoutCheck::admit_waiting(Entry& entry, std::size_t place) {
    if (entry.waiting.empty()) return;
    if (!entry.plan) entry.plan = runs_.plan(place, entry.waiting.front()->layouts.value_or(0));
    const LayoutPlan& plan = *entry.plan;
    if (plan.obstacle.empty() && entry.pairs % plan.design.pairs_each != 0) return;
    for (const MetricSpec* spec : std::exchange(entry.waiting, {})) {
        if (!plan.obstacle.empty()) {
            ++ended_;
            continue;
        }
        entry.rows.push_back({spec, {comparison_->params_of(*spec), plan.design, random_.next()}});
        if (!spec->layouts) comparison_->set_stopped(*spec, true);
    }
}

bool LayoutCheck::run_pair(Entry& entry, std::size_t place, Progress& progress) {
    std::vector<RowCheck*> open;
    for (RowCheck& row : entry.rows) {
        if (!row.test.settled()) open.push_back(&row);
    }
    // A row that waits for new layouts need not once the others are done.
    if (open.empty()) entry.pairs = 0;
    if (open.empty() || !entry.plan) return !entry.waiting.empty();
    (*benchmarks_)[place].want(transformed(open, [](const RowCheck* row) { return row->spec->key; }));
    try {
        const auto samples = runs_.pair(place, entry.plan->design, entry.pairs);
        if (!samples) return false;
        ++entry.pairs;
        for (RowCheck* row : open) {
            const std::string& key = row->spec->key;
            if (!samples->first.values.contains(key) || !samples->second.values.contains(key))
                throw Failure(title_of(row->spec->id) + " gave no value");
            row->test.add(pair_of(samples->first, samples->second, key));
            if (row->test.settled() || row->test.pairs().size() == pairs_as_built)
                comparison_->set_stopped(*row->spec, true);
            ended_ += row->test.settled() ? 1 : 0;
        }
        progress.update([&] {
            return fmt::format("{} so far, to rule out code layout: {}",
                               count_of(open.front()->test.layouts(), "layout"),
                               title_of(open.front()->spec->id));
        });
    } catch (const Failure& failure) {
        entry.plan->obstacle = fmt::format("another layout failed ({})", split(failure.what(), '\n').front());
        ended_ += open.size();
        for (const RowCheck& row : std::exchange(entry.rows, {})) comparison_->set_stopped(*row.spec, false);
    }
    return true;
}

bool LayoutCheck::run_round(Progress& progress) {
    for (const auto& [place, spec] : comparison_->take_changed()) {
        if (!spec->layouts && may_be_layout(comparison_->row_of(*spec)))
            entries_[place].waiting.push_back(spec);
    }
    bool ran = false;
    for (std::size_t place = 0; place < entries_.size(); ++place) {
        admit_waiting(entries_[place], place);
        ran = run_pair(entries_[place], place, progress) || ran;
    }
    return ran;
}

const LayoutCheck::RowCheck* LayoutCheck::check_of(const MetricSpec& spec) const {
    for (const Entry& entry : entries_) {
        if (const auto row = std::ranges::find(entry.rows, &spec, &RowCheck::spec); row != entry.rows.end())
            return &*row;
    }
    return nullptr;
}

bool LayoutCheck::is_checking(const MetricSpec& spec) const {
    const RowCheck* check = check_of(spec);
    return check != nullptr ? !check->test.settled() : std::ranges::any_of(entries_, [&](const Entry& entry) {
        return contains(entry.waiting, &spec);
    });
}

bool LayoutCheck::has_regression(const std::vector<Waiver>& waivers) const {
    const std::vector<Verdict> as_built = comparison_->verdicts();
    auto verdict = as_built.begin();
    for (const Benchmark& benchmark : *benchmarks_) {
        for (const MetricSpec& spec : benchmark.specs) {
            const auto may_waive = [&](const Waiver& waiver) {
                return waiver.rows.takes(spec.id, spec.metric.name);
            };
            if (*verdict++ != Verdict::regressed || is_checking(spec) ||
                std::ranges::any_of(waivers, may_waive))
                continue;
            const RowCheck* check = check_of(spec);
            if (check == nullptr ||
                verdict_for(check->test.result().change, spec.metric.better) == Verdict::regressed)
                return true;
        }
    }
    return false;
}

Row LayoutCheck::row_for(const MetricSpec& spec, Row as_built) const {
    const RowCheck* check = check_of(spec);
    if (check != nullptr && check->test.layouts() >= least_layouts && as_built.verdict != Verdict::failed)
        judge_over_layouts(as_built, check->test, comparison_->pairs_of(spec));
    return as_built;
}

std::vector<Row> LayoutCheck::rows() const {
    std::vector<Row> rows = comparison_->rows();
    auto row = rows.begin();
    for (const Benchmark& benchmark : *benchmarks_) {
        for (const MetricSpec& spec : benchmark.specs) {
            *row = row_for(spec, std::move(*row));
            ++row;
        }
        row += std::ssize(benchmark.unmeasured);
    }
    return rows;
}

std::vector<stats::Pair> LayoutCheck::pairs_of(const MetricSpec& spec) const {
    const RowCheck* check = check_of(spec);
    return check != nullptr ? check->test.pairs() : comparison_->pairs_of(spec);
}

std::vector<std::string> LayoutCheck::notes() const {
    std::vector<std::string> notes;
    for (std::size_t place = 0; place < entries_.size(); ++place) {
        const std::string obstacle = entries_[place].plan.value_or(LayoutPlan()).obstacle;
        for (const MetricSpec& spec : (*benchmarks_)[place].specs) {
            if (spec.layouts == 0U) continue;
            const Row as_built = comparison_->row_of(spec);
            const Row row = row_for(spec, as_built);
            std::string note;
            if (!row.layouts && (may_be_layout(row) || (spec.layouts && !obstacle.empty()))) {
                note = unchecked_layout_note(obstacle.empty() ? "the budget ended first" : obstacle);
            } else if (row.layouts && may_be_layout(as_built) && !may_be_layout(row) &&
                       row.result.change != as_built.result.change) {
                note = only_layout_note(title_of(spec.id), as_built.result.ratio.value_or(1),
                                        row.layouts->count);
            }
            if (!note.empty() && !contains(notes, note)) notes.push_back(note);
        }
    }
    return notes;
}

void judge_over_layouts(Row& row, const stats::LayoutTest& test, std::span<const stats::Pair> as_built) {
    const bool seemed_worse = row.verdict == Verdict::regressed || row.result.looks_regressed;
    row.layouts = {test.layouts(), stats::layout_spread(test.pairs(), as_built), row.result.ratio};
    row.result = test.result();
    row.verdict = verdict_for(row.result.change, row.metric.better);
    // Too few layouts must not let a slowdown pass.
    row.result.looks_regressed = row.verdict == Verdict::inconclusive && seemed_worse &&
                                 !test.speaks_against(row.layouts->as_built.value_or(1));
    row.a = Series{transformed(test.pairs(), &stats::Pair::a), row.a.value_or(Series()).counters};
    row.b = Series{transformed(test.pairs(), &stats::Pair::b), row.b.value_or(Series()).counters};
}

}  // namespace regress::measure
