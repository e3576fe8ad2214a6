#include "measure/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>

#include "results/errors.hpp"
#include "results/units.hpp"
#include "text/strings.hpp"

namespace regress {
namespace {

std::string describe_estimate(const PairedTest& test) {
    const Finding finding = test.finding();
    const std::string pairs = count_of(test.pairs(), "pair");
    return finding.ratio ? fmt::format("{} after {}", format_ratio(*finding.ratio, finding.interval), pairs)
                         : pairs;
}

}  // namespace

Comparison::Comparison(std::vector<Benchmark>& benchmarks, Criteria criteria, std::uint64_t seed) {
    std::size_t rows = 0;
    for (const Benchmark& benchmark : benchmarks) rows += benchmark.gauges.size();
    criteria.alpha /= static_cast<double>(std::max<std::size_t>(rows, 1));
    Random random(seed);
    for (Benchmark& benchmark : benchmarks) {
        Entry& entry = entries_.emplace_back(Entry{&benchmark});
        for (const Gauge& gauge : benchmark.gauges) {
            const Criteria own{gauge.threshold.value_or(criteria.threshold), criteria.alpha, gauge.margin};
            entry.trials.push_back({&gauge, PairedTest(own, random.next())});
        }
    }
}

bool Comparison::Entry::is_open() const {
    return error.empty() && std::ranges::any_of(trials, &Trial::is_open);
}

void Comparison::Trial::add(const Reading& of_a, const Reading& of_b) {
    for (const Reading* reading : {&of_a, &of_b}) {
        if (reading->gaps.contains(gauge->key)) error = reading->gaps.at(gauge->key);
    }
    // A pair from a journal may have been run for other rows.
    if (!of_a.values.contains(gauge->key) || !of_b.values.contains(gauge->key)) return;
    append(a, of_a, *gauge);
    append(b, of_b, *gauge);
    test.add(a.samples.back(), b.samples.back());
}

void Comparison::Entry::want_open_keys() const {
    std::vector<std::string> keys;
    for (const Trial& trial : trials) {
        if (trial.is_open()) keys.push_back(trial.gauge->key);
    }
    benchmark->want(std::move(keys));
}

bool Comparison::Entry::run_pair(const Pairs& pair, std::size_t place) {
    want_open_keys();
    try {
        const auto readings = pair(place);
        if (!readings) return false;
        for (Trial& trial : trials) {
            if (trial.is_open()) trial.add(readings->first, readings->second);
        }
    } catch (const Failure& failure) {
        error = failure.what();
    }
    return true;
}

// Pairs are judged in the order in which they were asked for, and none before all are in. Judged as they
// come, the quick ones would come first, and an early stop would favour them.
bool Comparison::run_round_at_once(Sampler& sampler, Progress& progress) {
    struct Order {
        std::size_t place;
        std::optional<std::pair<Reading, Reading>> readings;
        std::exception_ptr failure;
    };
    std::vector<Order> orders;
    for (std::size_t place = 0; place < entries_.size(); ++place) {
        entries_[place].want_open_keys();
        if (entries_[place].is_open()) orders.push_back({place});
    }
    for (std::size_t again = 0; !orders.empty() && orders.size() < sampler.seats(); ++again)
        orders.push_back({orders[again].place});
    sampler.spread(orders.size(), [&](std::size_t index) {
        Benchmark& benchmark = *entries_[orders[index].place].benchmark;
        try {
            orders[index].readings = sampler.pair(benchmark.a, benchmark.b);
        } catch (const Failure&) {
            orders[index].failure = std::current_exception();
        }
    });
    bool ran = false;
    for (const Order& order : orders) {
        Entry& entry = entries_[order.place];
        const auto pair = [&](std::size_t) {
            if (order.failure) std::rethrow_exception(order.failure);
            return order.readings;
        };
        if (!entry.is_open() || !entry.run_pair(pair, order.place)) continue;
        ran = true;
        for (const Trial& trial : entry.trials) {
            if (order.readings)
                sampler.node_check().add(*trial.gauge, "", order.readings->first, order.readings->second);
        }
        progress.update([&] { return describe(entry); });
    }
    return ran;
}

bool Comparison::run_round(Sampler& sampler, Progress& progress) {
    if (sampler.seats() > 1) return run_round_at_once(sampler, progress);
    const auto pair = [&](std::size_t place) {
        Benchmark& benchmark = *entries_[place].benchmark;
        return sampler.pair(benchmark.a, benchmark.b);
    };
    return run_round(pair, progress);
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
