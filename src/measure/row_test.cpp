#include "measure/row_test.hpp"

#include <algorithm>
#include <cmath>

#include "results/threshold.hpp"
#include "stats/early_look.hpp"
#include "stats/summary.hpp"

namespace regress::measure {
namespace {

// The median of so many of A's samples turns an amount into a share. No verdict comes that early.
constexpr std::size_t pairs_for_a_level = 3;

stats::TestParams params_for(const MetricSpec& spec, stats::TestParams params) {
    params.threshold = spec.threshold.value_or(params.threshold);
    params.margin = spec.margin;
    params.worse = spec.metric.better == Better::lower ? Change::up : Change::down;
    params.fast = spec.fast;
    params.precision = spec.precision;
    return params;
}

}  // namespace

RowTest::RowTest(const MetricSpec& its_spec, const stats::TestParams& shared, std::uint64_t its_seed)
    : spec(&its_spec), params(params_for(its_spec, shared)), seed(its_seed), test(params, seed) {}

// With --fast, runs may have been made alone. They are then paired in their order.
std::vector<stats::Pair> RowTest::pairs() const {
    std::vector<stats::Pair> all;
    for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i)
        all.push_back(
            {a.samples[i], b.samples[i], orders.size() == a.size() ? orders[i] : stats::Order::unknown});
    return all;
}

double RowTest::apparent_change(Change direction) const {
    const std::vector<stats::Pair> all = pairs();
    if (all.empty()) return 0;
    const auto against = std::ranges::count_if(all, [&](const stats::Pair& pair) {
        return direction == Change::up ? pair.b <= pair.a : pair.b >= pair.a;
    });
    const double change = stats::apparent_harm(all, direction);
    const bool is_gross = change > std::log1p(std::max(params.threshold, gross_change));
    return is_gross || (change > std::log1p(params.threshold) && 4 * against <= std::ssize(all)) ? change : 0;
}

// A row that is close to the threshold would never settle, so the pairs are limited.
double RowTest::suspicion() const {
    const bool has_had_enough =
        std::min(a.size(), b.size()) >= stats::PairedTest::pairs_to_settle(params.alpha);
    return is_open() && !has_had_enough ? apparent_change(params.worse) : 0;
}

bool RowTest::has_value_in(const Sample& sample) {
    if (sample.gaps.contains(spec->key)) error = sample.gaps.at(spec->key);
    return sample.values.contains(spec->key);
}

bool RowTest::awaits_level() const {
    return spec->least_amount > 0 && orders.size() < pairs_for_a_level;
}

void RowTest::apply_least_amount() {
    params.threshold =
        share_at(stats::median(a.samples), spec->threshold.value_or(params.threshold), spec->least_amount);
    test = stats::PairedTest(params, seed);
    for (const stats::Pair& pair : pairs()) test.add(pair);
}

void RowTest::add(const Sample& of_a, const Sample& of_b) {
    const bool has_a = has_value_in(of_a);
    if (!has_value_in(of_b) || !has_a) return;
    const bool is_levelling = awaits_level();
    add_sample(a, of_a, *spec);
    add_sample(b, of_b, *spec);
    orders.push_back(order_of(of_a, of_b));
    test.add(pair_of(of_a, of_b, spec->key));
    if (is_levelling) apply_least_amount();
}

void RowTest::add(const Sample& sample, bool is_b) {
    if (!has_value_in(sample)) return;
    add_sample(is_b ? b : a, sample, *spec);
    test.add(stats::Run{sample.values.at(spec->key), is_b});
}

Row RowTest::row(const std::string& benchmarks_error) const {
    const std::string& problem = benchmarks_error.empty() ? error : benchmarks_error;
    Row row = problem.empty() ? paired_row(spec->id, spec->metric, test, a, b)
                              : failed_row(spec->id, spec->metric, problem);
    if (spec->threshold) row.threshold = params.threshold;
    if (row.verdict == Verdict::inconclusive)
        row.result.looks_regressed = stats::looks_worse(pairs(), params);
    return row;
}

Row paired_row(const BenchmarkId& id, const Metric& metric, const stats::PairedTest& test, Series a,
               Series b) {
    const TestResult result = test.result();
    return {id, metric, std::move(a), std::move(b), verdict_for(result.change, metric.better), result};
}

}  // namespace regress::measure
