#include "measure/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <exception>

#include "results/units.hpp"
#include "stats/early_look.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::measure {
namespace {

std::string describe_estimate(const stats::PairedTest& test) {
    const TestResult result = test.result();
    const std::string runs = count_of(test.runs(), "run");
    return result.ratio ? fmt::format("{} after {}", format_ratio(*result.ratio, result.interval), runs)
                        : runs;
}

}  // namespace

Comparison::Comparison(std::vector<Benchmark>& benchmarks, stats::TestParams test_params, std::uint64_t seed)
    : benchmarks_(&benchmarks) {
    std::size_t rows = 0;
    for (const Benchmark& benchmark : benchmarks) rows += benchmark.specs.size();
    test_params.alpha /= static_cast<double>(std::max<std::size_t>(rows, 1));
    rounds_to_settle_ = stats::PairedTest::pairs_to_settle(test_params.alpha);
    stats::Random random(seed);
    for (Benchmark& benchmark : benchmarks) {
        Entry& entry = entries_.emplace_back(Entry{&benchmark});
        for (const MetricSpec& spec : benchmark.specs) {
            const stats::TestParams own{
                .threshold = spec.threshold.value_or(test_params.threshold),
                .alpha = test_params.alpha,
                .margin = spec.margin,
                .expected_effect = test_params.expected_effect,
                .worse = spec.metric.better == Better::lower ? Change::up : Change::down,
                .fast = spec.fast,
                .precision = spec.precision};
            entry.rows.push_back({&spec, own, stats::PairedTest(own, random.next())});
        }
    }
}

bool Comparison::Entry::is_open() const {
    return error.empty() && std::ranges::any_of(rows, &RowTest::is_open);
}

// With --fast, runs may have been made alone. They are then paired in their order.
std::vector<stats::Pair> Comparison::RowTest::pairs() const {
    std::vector<stats::Pair> all;
    for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i)
        all.push_back(
            {a.samples[i], b.samples[i], orders.size() == a.size() ? orders[i] : stats::Order::unknown});
    return all;
}

// Its apparent harm while nearly all of its pairs agree on that, otherwise 0. A row that is close to the
// threshold would never settle, so the pairs are limited.
double Comparison::RowTest::suspicion() const {
    const std::vector<stats::Pair> all = pairs();
    if (!is_open() || all.empty() || all.size() >= stats::PairedTest::pairs_to_settle(params.alpha)) return 0;
    const auto against = std::ranges::count_if(all, [&](const stats::Pair& pair) {
        return params.worse == Change::up ? pair.b <= pair.a : pair.b >= pair.a;
    });
    const double harm = stats::apparent_harm(all, params.worse);
    const bool is_gross = harm > std::log1p(std::max(params.threshold, 0.25));
    return is_gross || (harm > std::log1p(params.threshold) && 4 * against <= std::ssize(all)) ? harm : 0;
}

double Comparison::Entry::suspicion() const {
    return is_open() ? std::ranges::max(transformed(rows, &RowTest::suspicion)) : 0;
}

// A sample from a journal may have been taken for other rows.
bool Comparison::RowTest::has_value_in(const Sample& sample) {
    if (sample.gaps.contains(spec->key)) error = sample.gaps.at(spec->key);
    return sample.values.contains(spec->key);
}

void Comparison::RowTest::add(const Sample& of_a, const Sample& of_b) {
    const bool has_a = has_value_in(of_a);
    if (!has_value_in(of_b) || !has_a) return;
    add_sample(a, of_a, *spec);
    add_sample(b, of_b, *spec);
    orders.push_back(order_of(of_a, of_b));
    test.add(pair_of(of_a, of_b, spec->key));
}

void Comparison::RowTest::add(const Sample& sample, bool is_b) {
    if (!has_value_in(sample)) return;
    add_sample(is_b ? b : a, sample, *spec);
    test.add(stats::Run{sample.values.at(spec->key), is_b});
}

void Comparison::Entry::want_open_keys() const {
    std::vector<std::string> keys;
    for (const RowTest& row : rows) {
        if (row.is_open()) keys.push_back(row.spec->key);
    }
    benchmark->want(std::move(keys));
}

// False if the budget has ended.
bool Comparison::Entry::attempt(const std::function<bool()>& run) {
    want_open_keys();
    try {
        return run();
    } catch (const Failure& failure) {
        error = failure.what();
        return true;
    }
}

bool Comparison::Entry::run_pair(const Pairs& pair, std::size_t place) {
    return attempt([&] {
        const auto samples = pair(place);
        for (RowTest& row : rows) {
            if (samples && row.is_open()) row.add(samples->first, samples->second);
        }
        return samples.has_value();
    });
}

bool Comparison::Entry::take(const BatchResult& result, NodeCheck& node_check) {
    return attempt([&] {
        if (result.failure) std::rethrow_exception(result.failure);
        if (result.samples.empty()) return false;
        for (RowTest& row : rows) {
            if (row.is_open()) row.add(result.samples.front(), result.samples.back());
            node_check.add(*row.spec, "", result.samples.front(), result.samples.back());
        }
        return true;
    });
}

bool Comparison::Entry::prefers_lone_runs() const {
    return std::ranges::all_of(
        rows, [](const RowTest& row) { return !row.is_open() || row.test.prefers_lone_runs(); });
}

bool Comparison::Entry::run_alone(Sampler& sampler) {
    return attempt([&] {
        const auto drawn = sampler.either(benchmark->a, benchmark->b);
        for (RowTest& row : rows) {
            if (drawn && row.is_open()) row.add(drawn->first, drawn->second);
        }
        return drawn.has_value();
    });
}

// Pairs are judged in the order in which they were asked for, and none before all are in. Judged as they
// come, the quick ones would come first, and an early stop would favour them.
bool Comparison::run_batches(std::vector<Places> batches, Sampler& sampler, Progress& progress) {
    for (std::size_t again = 0; !batches.empty() && batches.size() < sampler.slots(); ++again)
        batches.push_back(batches[again]);
    for (const Entry& entry : entries_) entry.want_open_keys();
    std::vector<std::vector<BatchResult>> results(batches.size());
    sampler.spread(batches.size(), [&](std::size_t index) {
        results[index] = sampler.batch(benchmarks_at(*benchmarks_, batches[index]));
    });
    bool ran = false;
    for (std::size_t index = 0; index < batches.size(); ++index) {
        for (std::size_t i = 0; i < batches[index].size(); ++i) {
            Entry& entry = entries_[batches[index][i]];
            if (!entry.is_open() || !entry.take(results[index][i], sampler.node_check())) continue;
            ran = true;
            progress.update([&] { return describe(entry); });
        }
    }
    return ran;
}

bool Comparison::run_round(Sampler& sampler, Progress& progress) {
    Places open;
    for (std::size_t place = 0; place < entries_.size(); ++place) {
        if (entries_[place].is_open()) open.push_back(place);
    }
    std::vector<Places> batches = form_batches(*benchmarks_, open);
    const double spent_before = sampler.budget().share_spent();
    // A lone pair would leave slots idle, or cost a batch's whole start, so such rounds stay even.
    const bool is_even = batches.size() < open.size() || sampler.slots() > 1;
    const bool ran =
        is_even ? run_batches(std::move(batches), sampler, progress) : run_turns(open, sampler, progress);
    rounds_to_settle_ -= std::min<std::size_t>(rounds_to_settle_, 1);
    const double spent = sampler.budget().share_spent();
    is_budget_short_ =
        open.size() > 1 && spent + (spent - spent_before) * static_cast<double>(rounds_to_settle_) > 1;
    return ran;
}

bool Comparison::run_turns(Places open, Sampler& sampler, Progress& progress) {
    const auto pair = [&](std::size_t place) {
        Benchmark& benchmark = *entries_[place].benchmark;
        return sampler.pair(benchmark.a, benchmark.b);
    };
    if (is_budget_short_) {
        const std::vector<double> suspicions = transformed(entries_, &Entry::suspicion);
        std::ranges::stable_sort(open, std::greater(), [&](std::size_t place) { return suspicions[place]; });
    }
    bool ran = false;
    for (const std::size_t place : open) {
        Entry& entry = entries_[place];
        for (bool again = true; again; again = is_budget_short_ && entry.suspicion() > 0) {
            if (!(entry.prefers_lone_runs() ? entry.run_alone(sampler) : entry.run_pair(pair, place))) break;
            ran = true;
            progress.update([&] { return describe(entry); });
        }
    }
    return ran;
}

bool Comparison::run_round(const Pairs& pair, Progress& progress) {
    bool ran = false;
    for (std::size_t place = 0; place < entries_.size(); ++place) {
        Entry& entry = entries_[place];
        if (!entry.is_open() || !entry.run_pair(pair, place)) continue;
        ran = true;
        progress.update([&] { return describe(entry); });
    }
    return ran;
}

std::size_t Comparison::rows_changed() const {
    const auto changed = [](const RowTest& row) {
        return row.test.change() == Change::up || row.test.change() == Change::down;
    };
    std::size_t rows = 0;
    for (const Entry& entry : entries_) rows += std::ranges::count_if(entry.rows, changed);
    return rows;
}

std::vector<Verdict> Comparison::verdicts() const {
    std::vector<Verdict> verdicts;
    for (const Entry& entry : entries_) {
        for (const RowTest& row : entry.rows)
            verdicts.push_back(verdict_for(row.test.change(), row.spec->metric.better));
    }
    return verdicts;
}

// Of its benchmark, and of the row in that.
std::pair<std::size_t, std::size_t> Comparison::place_of(const MetricSpec& spec) const {
    for (std::size_t place = 0; place < entries_.size(); ++place) {
        const std::vector<RowTest>& rows = entries_[place].rows;
        if (const auto row = std::ranges::find(rows, &spec, &RowTest::spec); row != rows.end())
            return {place, row - rows.begin()};
    }
    throw std::logic_error("the comparison has no such row");
}

std::vector<stats::Pair> Comparison::pairs_of(const MetricSpec& spec) const {
    const auto [entry, row] = place_of(spec);
    return entries_[entry].rows[row].pairs();
}

Row Comparison::row_of(const MetricSpec& spec) const {
    const auto [entry, row] = place_of(spec);
    return entries_[entry].rows[row].row(entries_[entry].error);
}

const stats::TestParams& Comparison::params_of(const MetricSpec& spec) const {
    const auto [entry, row] = place_of(spec);
    return entries_[entry].rows[row].params;
}

void Comparison::set_stopped(const MetricSpec& spec, bool is_stopped) {
    const auto [entry, row] = place_of(spec);
    entries_[entry].rows[row].is_stopped = is_stopped;
}

std::vector<std::pair<std::size_t, const MetricSpec*>> Comparison::take_changed() {
    std::vector<std::pair<std::size_t, const MetricSpec*>> changed;
    for (std::size_t place = 0; place < entries_.size(); ++place) {
        for (RowTest& row : entries_[place].rows) {
            if (row.was_taken) continue;
            row.was_taken = row.test.change() == Change::up || row.test.change() == Change::down;
            if (!row.was_taken && row.a.size() >= row.next_look) {
                row.next_look += row.next_look / 4;
                row.was_taken = stats::looks_worse(row.pairs(), row.params);
            }
            if (row.was_taken) changed.emplace_back(place, row.spec);
        }
    }
    return changed;
}

std::string Comparison::describe(const Entry& current) const {
    const auto open = std::ranges::find_if(current.rows, &RowTest::is_open);
    const RowTest& row = open != current.rows.end() ? *open : current.rows.front();
    // The name comes last, where a narrow terminal cuts the line.
    std::string line = fmt::format("{}: {}", describe_estimate(row.test), title_of(row.spec->id));
    std::size_t rows = 0;
    std::size_t open_rows = 0;
    for (const Entry& entry : entries_) {
        rows += entry.rows.size();
        open_rows += entry.is_open() ? std::ranges::count_if(entry.rows, &RowTest::is_open) : 0;
    }
    return rows == 1 ? line : fmt::format("{} of {} open, {}", open_rows, rows, line);
}

Row Comparison::RowTest::row(const std::string& benchmarks_error) const {
    const std::string& problem = benchmarks_error.empty() ? error : benchmarks_error;
    Row row = problem.empty() ? paired_row(spec->id, spec->metric, test, a, b)
                              : failed_row(spec->id, spec->metric, problem);
    row.threshold = spec->threshold;
    if (row.verdict == Verdict::inconclusive)
        row.result.looks_regressed = stats::looks_worse(pairs(), params);
    return row;
}

std::vector<Row> Comparison::rows() const {
    std::vector<Row> rows;
    for (const Entry& entry : entries_) {
        for (const RowTest& row : entry.rows) rows.push_back(row.row(entry.error));
        append(rows, entry.benchmark->unmeasured);
    }
    return rows;
}

Row paired_row(const BenchmarkId& id, const Metric& metric, const stats::PairedTest& test, Series a,
               Series b) {
    const TestResult result = test.result();
    return {id, metric, std::move(a), std::move(b), verdict_for(result.change, metric.better), result};
}

}  // namespace regress::measure
