#include "measure/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <exception>

#include "results/units.hpp"
#include "stats/early_look.hpp"
#include "stats/summary.hpp"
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
        for (const MetricSpec& spec : benchmark.specs)
            entry.rows.emplace_back(spec, test_params, random.next());
    }
}

bool Comparison::Entry::is_open() const {
    return error.empty() && std::ranges::any_of(rows, &RowTest::is_open);
}

double Comparison::Entry::suspicion() const {
    return is_open() ? std::ranges::max(transformed(rows, &RowTest::suspicion)) : 0;
}

// The few rows of a large suite that look worst. One pair can show a gross change, and any other takes three.
std::vector<const RowTest*> Comparison::Entry::suspects() const {
    constexpr std::size_t rows_for_each_suspect = 8;
    if (!is_open() || !benchmark->can_narrow()) return {};
    std::multimap<double, const RowTest*, std::greater<>> ranked;
    for (const RowTest& row : rows) {
        const double harm = row.suspicion();
        if (harm > std::log1p(gross_change) || (harm > 0 && row.a.size() >= 3)) ranked.emplace(harm, &row);
    }
    const std::size_t most = std::ranges::count_if(rows, &RowTest::is_open) / rows_for_each_suspect;
    std::vector<const RowTest*> worst;
    for (const auto& [harm, row] : ranked) {
        if (worst.size() < most && 2 * harm >= ranked.begin()->first) worst.push_back(row);
    }
    return worst;
}

// In pairs of runs as long as those of now.
double Comparison::Entry::pairs_to_go() const {
    std::vector<double> pairs;
    for (const RowTest& row : rows) {
        if (row.is_open()) pairs.push_back(static_cast<double>(row.test.runs_to_go()) / 2);
    }
    if (pairs.empty()) return 0;
    return benchmark->can_narrow() ? stats::mean(pairs) : std::ranges::max(pairs);
}

void Comparison::Entry::want_open_keys() const {
    std::vector<std::string> keys;
    for (const RowTest& row : rows) {
        if (focus.empty() ? row.is_open() : contains(focus, &row)) keys.push_back(row.spec->key);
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
    return std::ranges::all_of(rows,
                               [](const RowTest& row) { return !row.is_open() || row.prefers_lone_runs(); });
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
            progress.update([&] { return describe(); });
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
    const double seconds_before = sampler.budget().seconds();
    // A lone pair would leave slots idle, or cost a batch's whole start, so such rounds stay even.
    const bool is_even = batches.size() < open.size() || sampler.slots() > 1;
    const bool ran =
        is_even ? run_batches(std::move(batches), sampler, progress) : run_turns(open, sampler, progress);
    rounds_to_settle_ -= std::min<std::size_t>(rounds_to_settle_, 1);
    seconds_a_round_ = sampler.budget().seconds() - seconds_before;
    seconds_in_budget_ = sampler.budget().seconds_left();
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
            progress.update([&] { return describe(); });
        }
        follow_suspects(place, pair, progress);
    }
    return ran;
}

// A row's test holds whenever its pairs are taken, so choosing whom to measure next costs no error.
void Comparison::follow_suspects(std::size_t place, const Pairs& pair, Progress& progress) {
    Entry& entry = entries_[place];
    while (!(entry.focus = entry.suspects()).empty() && entry.run_pair(pair, place))
        progress.update([&] { return describe(); });
    entry.focus.clear();
}

bool Comparison::run_round(const Pairs& pair, Progress& progress) {
    bool ran = false;
    for (std::size_t place = 0; place < entries_.size(); ++place) {
        Entry& entry = entries_[place];
        if (!entry.is_open() || !entry.run_pair(pair, place)) continue;
        ran = true;
        progress.update([&] { return describe(); });
        follow_suspects(place, pair, progress);
    }
    return ran;
}

std::size_t Comparison::rows_changed() const {
    std::size_t rows = 0;
    for (const Entry& entry : entries_) rows += std::ranges::count_if(entry.rows, &RowTest::has_changed);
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
            row.was_taken = row.has_changed();
            if (!row.was_taken && row.a.size() >= row.next_look) {
                row.next_look += row.next_look / 4;
                row.was_taken = stats::looks_worse(row.pairs(), row.params);
            }
            if (row.was_taken) changed.emplace_back(place, row.spec);
        }
    }
    return changed;
}

void Comparison::set_quiet_rows_aside(bool is_wanted) {
    constexpr double seconds_worth_waiting = 10;
    constexpr std::size_t pairs_for_a_look = 2;
    const bool is_due = is_wanted && (rows_set_aside() > 0 || seconds_to_go() > seconds_worth_waiting);
    for (Entry& entry : entries_) {
        for (RowTest& row : entry.rows) {
            row.is_set_aside = is_due && !row.test.settled() && !row.has_changed() &&
                               std::min(row.a.size(), row.b.size()) >= pairs_for_a_look &&
                               row.apparent_change(Change::up) == 0 && row.apparent_change(Change::down) == 0;
        }
    }
}

std::size_t Comparison::rows_set_aside() const {
    std::size_t rows = 0;
    for (const Entry& entry : entries_) rows += std::ranges::count_if(entry.rows, &RowTest::is_set_aside);
    return rows;
}

double Comparison::seconds_to_go() const {
    std::vector<double> pairs;
    for (const Entry& entry : entries_) {
        if (entry.is_open()) pairs.push_back(entry.pairs_to_go());
    }
    return pairs.empty() ? 0 : seconds_a_round_ * stats::mean(pairs);
}

// By the row that looks worst. The name comes last, where a narrow terminal cuts the line.
std::string Comparison::describe() const {
    const RowTest* worst = nullptr;
    std::pair<bool, double> worst_rank;
    std::size_t rows = 0;
    std::size_t open_rows = 0;
    for (const Entry& entry : entries_) {
        rows += entry.rows.size();
        open_rows += entry.is_open() ? std::ranges::count_if(entry.rows, &RowTest::is_open) : 0;
        for (const RowTest& row : entry.rows) {
            const std::vector<stats::Pair> pairs = row.pairs();
            const std::pair rank(row.test.change() == row.params.worse,
                                 pairs.empty() ? -HUGE_VAL : stats::apparent_harm(pairs, row.params.worse));
            if (worst == nullptr || rank > worst_rank) std::tie(worst, worst_rank) = std::pair(&row, rank);
        }
    }
    if (worst == nullptr) return "";
    const double seconds = std::min(seconds_to_go(), seconds_in_budget_);
    return fmt::format("{}{}{}: {}", rows > 1 ? fmt::format("{} of {} open, worst ", open_rows, rows) : "",
                       describe_estimate(worst->test),
                       seconds >= 1 ? fmt::format(", about {} to go", format_duration(seconds)) : "",
                       title_of(worst->spec->id));
}

std::vector<Row> Comparison::rows() const {
    std::vector<Row> rows;
    for (const Entry& entry : entries_) {
        for (const RowTest& row : entry.rows) rows.push_back(row.row(entry.error));
        append(rows, entry.benchmark->unmeasured);
    }
    return rows;
}

}  // namespace regress::measure
