#include "measure/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>

#include "results/units.hpp"
#include "util/errors.hpp"
#include "util/strings.hpp"

namespace regress {
namespace {

std::string describe_estimate(const PairedTest& test) {
    const Finding finding = test.finding();
    const std::string runs = count_of(test.runs(), "run");
    return finding.ratio ? fmt::format("{} after {}", format_ratio(*finding.ratio, finding.interval), runs)
                         : runs;
}

}  // namespace

Comparison::Comparison(std::vector<Benchmark>& benchmarks, Criteria criteria, std::uint64_t seed)
    : benchmarks_(&benchmarks) {
    std::size_t rows = 0;
    for (const Benchmark& benchmark : benchmarks) rows += benchmark.gauges.size();
    criteria.alpha /= static_cast<double>(std::max<std::size_t>(rows, 1));
    Random random(seed);
    for (Benchmark& benchmark : benchmarks) {
        Entry& entry = entries_.emplace_back(Entry{&benchmark});
        for (const Gauge& gauge : benchmark.gauges) {
            const Criteria own{.threshold = gauge.threshold.value_or(criteria.threshold),
                               .alpha = criteria.alpha,
                               .margin = gauge.margin,
                               .worse = gauge.metric.better == Better::lower ? Change::up : Change::down,
                               .fast = gauge.fast};
            entry.trials.push_back({&gauge, PairedTest(own, random.next())});
        }
    }
}

bool Comparison::Entry::is_open() const {
    return error.empty() && std::ranges::any_of(trials, &Trial::is_open);
}

// A reading from a journal may have been taken for other rows.
bool Comparison::Trial::has_value_in(const Reading& reading) {
    if (reading.gaps.contains(gauge->key)) error = reading.gaps.at(gauge->key);
    return reading.values.contains(gauge->key);
}

void Comparison::Trial::add(const Reading& of_a, const Reading& of_b) {
    const bool has_a = has_value_in(of_a);
    if (!has_value_in(of_b) || !has_a) return;
    append(a, of_a, *gauge);
    append(b, of_b, *gauge);
    orders.push_back(order_of(of_a, of_b));
    test.add(pair_of(of_a, of_b, gauge->key));
}

void Comparison::Trial::add(const Reading& reading, bool is_b) {
    if (!has_value_in(reading)) return;
    append(is_b ? b : a, reading, *gauge);
    test.add(Run{reading.values.at(gauge->key), is_b});
}

void Comparison::Entry::want_open_keys() const {
    std::vector<std::string> keys;
    for (const Trial& trial : trials) {
        if (trial.is_open()) keys.push_back(trial.gauge->key);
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
        const auto readings = pair(place);
        for (Trial& trial : trials) {
            if (readings && trial.is_open()) trial.add(readings->first, readings->second);
        }
        return readings.has_value();
    });
}

bool Comparison::Entry::take(const SampleResult& result, NodeCheck& node_check) {
    return attempt([&] {
        if (result.failure) std::rethrow_exception(result.failure);
        if (result.readings.empty()) return false;
        for (Trial& trial : trials) {
            if (trial.is_open()) trial.add(result.readings.front(), result.readings.back());
            node_check.add(*trial.gauge, "", result.readings.front(), result.readings.back());
        }
        return true;
    });
}

bool Comparison::Entry::prefers_lone_runs() const {
    return std::ranges::all_of(
        trials, [](const Trial& trial) { return !trial.is_open() || trial.test.prefers_lone_runs(); });
}

bool Comparison::Entry::run_alone(Sampler& sampler) {
    return attempt([&] {
        const auto drawn = sampler.either(benchmark->a, benchmark->b);
        for (Trial& trial : trials) {
            if (drawn && trial.is_open()) trial.add(drawn->first, drawn->second);
        }
        return drawn.has_value();
    });
}

// Pairs are judged in the order in which they were asked for, and none before all are in. Judged as they
// come, the quick ones would come first, and an early stop would favour them.
bool Comparison::run_batches(std::vector<Places> batches, Sampler& sampler, Progress& progress) {
    for (std::size_t again = 0; !batches.empty() && batches.size() < sampler.seats(); ++again)
        batches.push_back(batches[again]);
    for (const Entry& entry : entries_) entry.want_open_keys();
    std::vector<std::vector<SampleResult>> results(batches.size());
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
    if (sampler.seats() > 1 || batches.size() < open.size())
        return run_batches(std::move(batches), sampler, progress);
    const auto pair = [&](std::size_t place) {
        Benchmark& benchmark = *entries_[place].benchmark;
        return sampler.pair(benchmark.a, benchmark.b);
    };
    const auto turn = [&](Entry& entry, std::size_t place) {
        return entry.prefers_lone_runs() ? entry.run_alone(sampler) : entry.run_pair(pair, place);
    };
    return give_turns(turn, progress);
}

bool Comparison::run_round(const Pairs& pair, Progress& progress) {
    return give_turns([&](Entry& entry, std::size_t place) { return entry.run_pair(pair, place); }, progress);
}

bool Comparison::give_turns(const std::function<bool(Entry&, std::size_t)>& turn, Progress& progress) {
    bool ran = false;
    for (std::size_t place = 0; place < entries_.size(); ++place) {
        Entry& entry = entries_[place];
        if (!entry.is_open() || !turn(entry, place)) continue;
        ran = true;
        progress.update([&] { return describe(entry); });
    }
    return ran;
}

std::size_t Comparison::rows_changed() const {
    const auto changed = [](const Trial& trial) {
        return trial.test.change() == Change::up || trial.test.change() == Change::down;
    };
    std::size_t rows = 0;
    for (const Entry& entry : entries_) rows += std::ranges::count_if(entry.trials, changed);
    return rows;
}

std::vector<Verdict> Comparison::verdicts() const {
    std::vector<Verdict> verdicts;
    for (const Entry& entry : entries_) {
        for (const Trial& trial : entry.trials)
            verdicts.push_back(verdict_for(trial.test.change(), trial.gauge->metric.better));
    }
    return verdicts;
}

std::vector<Pair> Comparison::pairs_of(const Gauge& gauge) const {
    std::vector<Pair> pairs;
    for (const Entry& entry : entries_) {
        const auto trial = std::ranges::find(entry.trials, &gauge, &Trial::gauge);
        for (std::size_t i = 0; trial != entry.trials.end() && i < trial->orders.size(); ++i)
            pairs.push_back({trial->a.samples[i], trial->b.samples[i], trial->orders[i]});
    }
    return pairs;
}

std::string Comparison::describe(const Entry& current) const {
    const auto open = std::ranges::find_if(current.trials, &Trial::is_open);
    const Trial& trial = open != current.trials.end() ? *open : current.trials.front();
    // The name comes last, where a narrow terminal cuts the line.
    std::string line = fmt::format("{}: {}", describe_estimate(trial.test), title_of(trial.gauge->id));
    std::size_t rows = 0;
    std::size_t open_rows = 0;
    for (const Entry& entry : entries_) {
        rows += entry.trials.size();
        open_rows += entry.is_open() ? std::ranges::count_if(entry.trials, &Trial::is_open) : 0;
    }
    return rows == 1 ? line : fmt::format("{} of {} open, {}", open_rows, rows, line);
}

std::vector<Row> Comparison::rows() const {
    std::vector<Row> rows;
    for (const Entry& entry : entries_) {
        for (const Trial& trial : entry.trials) {
            const Gauge& gauge = *trial.gauge;
            const std::string& error = entry.error.empty() ? trial.error : entry.error;
            rows.push_back(error.empty() ? paired_row(gauge.id, gauge.metric, trial.test, trial.a, trial.b)
                                         : failed_row(gauge.id, gauge.metric, error));
            rows.back().threshold = gauge.threshold;
        }
        rows.insert(rows.end(), entry.benchmark->unmeasured.begin(), entry.benchmark->unmeasured.end());
    }
    return rows;
}

Row paired_row(const BenchmarkId& id, const Metric& metric, const PairedTest& test, Series a, Series b) {
    const Finding finding = test.finding();
    return {id, metric, std::move(a), std::move(b), verdict_for(finding.change, metric.better), finding};
}

}  // namespace regress
