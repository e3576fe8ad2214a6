#include "measure/row_test.hpp"

#include <algorithm>
#include <cmath>

#include "results/faults.hpp"
#include "results/metrics.hpp"
#include "results/note_kinds.hpp"
#include "results/row_rules.hpp"
#include "stats/early_look.hpp"
#include "stats/log_ratio.hpp"
#include "stats/summary.hpp"
#include "util/strings.hpp"

namespace regress::measure {
namespace {

// The median of so many of A's samples turns an amount into a share. The test starts after them.
constexpr std::size_t pairs_for_a_level = 3;

stats::TestParams params_for(const MetricSpec& spec, double alpha) {
    return {.threshold = spec.threshold.value_or(stats::TestParams().threshold),
            .alpha = alpha,
            .margin = spec.margin,
            .worse = spec.metric.better == Better::lower ? Change::up : Change::down,
            .fast = spec.fast,
            .precision = spec.precision,
            .narrows_large_changes = spec.narrows_large_changes,
            .doubts_improvements = true};
}

}  // namespace

RowTest::RowTest(const MetricSpec& its_spec, stats::Alpha alpha, std::uint64_t seed)
    : spec(&its_spec),
      params_(params_for(its_spec, std::move(alpha).spend())),
      seed_(seed),
      test_(params_, seed),
      stage_(its_spec.layouts && minds_layout(its_spec) ? Stage::awaits_check : Stage::usual_pairs) {}

// With --fast, runs may have been made alone. They are then paired in their order.
std::vector<stats::Pair> RowTest::pairs() const {
    std::vector<stats::Pair> all;
    all.reserve(pairs_taken());
    for (std::size_t i = 0; i < pairs_taken(); ++i)
        all.push_back(
            {a_.samples[i], b_.samples[i], orders_.size() == a_.size() ? orders_[i] : stats::Order::unknown});
    return all;
}

double RowTest::apparent_change(Change direction) const {
    const std::vector<stats::Pair> all = pairs();
    if (all.empty()) return 0;
    const auto against = std::ranges::count_if(all, [&](const stats::Pair& pair) {
        return direction == Change::up ? pair.b <= pair.a : pair.b >= pair.a;
    });
    const double change = stats::apparent_harm(all, direction);
    const bool is_gross = change > std::log1p(std::max(params_.threshold, gross_change));
    return is_gross || (change > std::log1p(params_.threshold) && 4 * against <= std::ssize(all)) ? change
                                                                                                  : 0;
}

// A row that is close to the threshold would never settle, so the pairs are limited.
double RowTest::suspicion() const {
    const bool has_had_enough = pairs_taken() >= stats::PairedTest::pairs_to_settle(params_.alpha);
    return is_open() && !has_had_enough ? apparent_change(params_.worse) : 0;
}

bool RowTest::has_value_in(const Sample& sample) {
    if (sample.gaps.contains(spec->key)) error_ = sample.gaps.at(spec->key);
    return sample.values.contains(spec->key);
}

bool RowTest::awaits_level() const {
    return spec->least_amount > 0 && orders_.size() < pairs_for_a_level;
}

void RowTest::apply_least_amount() {
    const double level = stats::median(a_.samples);
    offset_ = level > 0 ? 0 : spec->least_amount;
    params_.threshold = share_at(level + offset_, params_for(*spec, 0).threshold, spec->least_amount);
    if (level == 0) params_.margin = params_.threshold / 2;
    test_ = stats::PairedTest(params_, seed_);
}

void RowTest::add(const SamplePair& samples) {
    const auto& [of_a, of_b] = samples;
    const bool has_a = has_value_in(of_a);
    if (!has_value_in(of_b) || !has_a) return;
    const stats::Pair pair = pair_of(of_a, of_b, spec->key);
    if (check_ && !awaits_level()) {
        check_->add({pair.a + offset_, pair.b + offset_, pair.order});
        return;
    }
    const bool is_levelling = awaits_level();
    add_sample(a_, of_a, *spec);
    add_sample(b_, of_b, *spec);
    orders_.push_back(pair.order);
    test_.add({pair.a + offset_, pair.b + offset_, pair.order});
    if (!is_levelling || awaits_level()) return;
    apply_least_amount();
    if (check_) check_.emplace(params_, design_, ~seed_);
}

void RowTest::add(const Sample& sample, bool is_b) {
    if (!has_value_in(sample)) return;
    add_sample(is_b ? b_ : a_, sample, *spec);
    test_.add(stats::Run{sample.values.at(spec->key) + offset_, is_b});
}

void RowTest::review() {
    if (was_reviewed_ || has_varied_layouts || spec->layouts || !minds_layout(*spec)) return;
    was_reviewed_ = has_changed();
    if (!was_reviewed_ && pairs_taken() >= next_look_) {
        next_look_ += next_look_ / 4;
        was_reviewed_ = stats::looks_worse(pairs(), params_);
    }
    if (was_reviewed_ && may_be_layout(row_of_usual_pairs())) stage_ = Stage::awaits_check;
}

void RowTest::start_check(const CheckPlan& plan) {
    obstacle_ = plan.obstacle;
    design_ = plan.design;
    stage_ = obstacle_ ? Stage::usual_pairs : Stage::check;
    if (!obstacle_) check_.emplace(params_, design_, ~seed_);
}

std::optional<Verdict> RowTest::finding() const {
    if (!error_.empty() || stage_ == Stage::awaits_check || is_checking()) return std::nullopt;
    const Change change = check_ ? check_->result().change : test_.change();
    if (change != Change::up && change != Change::down) return std::nullopt;
    return verdict_for(change, spec->metric.better);
}

Row RowTest::row_of_usual_pairs() const {
    Row row = paired_row(spec->id, spec->metric, test_, a_, b_);
    if (row.a) row.a->counters.merge(Values(spec->counters[0]));
    if (row.b) row.b->counters.merge(Values(spec->counters[1]));
    if (spec->threshold) row.threshold = params_.threshold;
    if (row.verdict == Verdict::inconclusive && offset_ == 0)
        row.result.looks_regressed = stats::looks_worse(pairs(), params_);
    return row;
}

Row RowTest::row(const std::string& benchmarks_error, double job_alpha) const {
    // With fewer layouts, the result as built stands.
    constexpr std::size_t least_layouts = 2;
    const std::string& problem = benchmarks_error.empty() ? error_ : benchmarks_error;
    Row row = row_of_usual_pairs();
    std::optional<double> harm = test_.largest_harm(job_alpha);
    if (has_varied_layouts && pairs_taken() > 0) {
        row.layouts = {pairs_taken(), stats::layout_spread(pairs(), {})};
    } else if (check_ && check_->layouts() >= least_layouts) {
        judge_over_layouts(row, *check_, pairs());
        if (spec->layouts || !harm) harm = check_->largest_harm(job_alpha);
    } else if (stage_ != Stage::usual_pairs || (obstacle_ && obstacle_->is_failure)) {
        row.is_layout_unchecked = may_be_layout(row);
    }
    bound_harm(row, harm);
    if (offset_ > 0) {
        row.result.ratio.reset();
        row.result.interval.reset();
    }
    fail_if_broken(row);
    if (problem.empty()) return row;
    Row failed = failed_row(spec->id, spec->metric, problem);
    failed.threshold = row.threshold;
    return failed;
}

void RowTest::note_layouts(const Row& row, Notes& notes) const {
    if (!minds_layout(*spec) || has_varied_layouts || !row.error.empty()) return;
    if (!row.layouts && (may_be_layout(row) || (spec->layouts && obstacle_)))
        notes.add(note::layout_unchecked(percent_within_layout,
                                         obstacle_ ? obstacle_->why : "the budget ended first"));
    if (!row.layouts || may_be_layout(row)) return;
    if (const Row as_built = row_of_usual_pairs();
        may_be_layout(as_built) && row.result.change != as_built.result.change)
        notes.add(note::only_layout(title_of(spec->id), {as_built.result.ratio.value_or(1)},
                                    count_of(row.layouts->count, "layout")));
}

void fail_if_broken(Row& row) {
    if (!row.a || !row.b || row.a->samples.empty() || row.b->samples.empty()) return;
    const double least_a = std::ranges::min(row.a->samples);
    const double least_b = std::ranges::min(row.b->samples);
    if (row.metric.name == metrics::failures && least_a == 1 && least_b == 1) {
        row.error =
            "every run failed on both sides, so no change could show; try the command with regress run --rev "
            "HEAD";
    } else if (metrics::may_be_a_time(row.metric) && row.verdict != Verdict::unchanged &&
               row.verdict != Verdict::regressed && least_a > 0 && least_b == 0) {
        row.error = fmt::format("side B gave a time of zero, so it seems to have done no work; {}",
                                row.metric.unit.empty()
                                    ? "if the value is a count, name its unit with --unit"
                                    : "if it is just too quick for its clock, give it more to do");
    }
    if (metrics::is_from({metrics::Source::file}, row.metric.name) && least_a > 0 && least_b == 0)
        row.error = "side B's file is empty, so its build seems to be broken";
    if (is_share_of_faults(row.metric) && row.verdict != Verdict::regressed) {
        // The typical run says nothing of one in which the server broke down.
        constexpr double least_percent = 5;
        const double most_a = std::ranges::max(row.a->samples);
        const double most_b = std::ranges::max(row.b->samples);
        if (row.b->samples.size() > 1 && most_b > 2 * most_a + least_percent)
            row.error = fmt::format(
                "{:.3g}% of the requests failed in one of side B's runs, and at most {:.3g}% in A's", most_b,
                most_a);
    }
    if (!row.error.empty()) row.verdict = Verdict::failed;
}

void bound_harm(Row& row, std::optional<double> of_typical_run) {
    if (!row.a || !row.b || row.a->samples.empty() || row.b->samples.empty()) return;
    const Change worse = row.metric.better == Better::lower ? Change::up : Change::down;
    const auto harm_of = [&](double a, double b) {
        return stats::harm_as_share((worse == Change::up ? 1 : -1) * stats::log_ratio(a, b), worse);
    };
    const double threshold = row.threshold.value_or(0);
    if (row.verdict == Verdict::improved) row.could_miss = 0;
    if (row.verdict == Verdict::unchanged)
        row.could_miss = std::min(of_typical_run.value_or(threshold), threshold);
    // The typical run says nothing of stalls, which the mean shows. One run in twenty may be the machine's
    // doing.
    const auto usual_mean = [&](std::vector<double> values) {
        std::ranges::sort(values);
        if (worse == Change::down) std::ranges::reverse(values);
        return stats::mean(std::span(values).first(values.size() - values.size() / 20));
    };
    if (row.verdict == Verdict::inconclusive && of_typical_run)
        row.could_miss =
            std::max(*of_typical_run, harm_of(usual_mean(row.a->samples), usual_mean(row.b->samples)));
}

Row paired_row(const BenchmarkId& id, const Metric& metric, const stats::PairedTest& test, Series a,
               Series b) {
    const TestResult result = test.result();
    return {id, metric, std::move(a), std::move(b), verdict_for(result.change, metric.better), result};
}

}  // namespace regress::measure
