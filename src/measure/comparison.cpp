#include "measure/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>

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
    for (const Benchmark& benchmark : benchmarks) rows += benchmark.metrics.size();
    criteria.alpha /= static_cast<double>(rows);
    Random random(seed);
    for (Benchmark& benchmark : benchmarks) {
        Entry& entry = entries_.emplace_back(Entry{&benchmark});
        for (const Metric& metric : benchmark.metrics)
            entry.trials.push_back({metric, PairedTest(criteria, random.next())});
    }
}

bool Comparison::Entry::is_open() const {
    return error.empty() && !std::ranges::all_of(trials, &PairedTest::settled, &Trial::test);
}

bool Comparison::Entry::run_pair(const Pairs& pair, std::size_t place) {
    try {
        const auto readings = pair(place);
        if (!readings) return false;
        for (Trial& trial : trials) {
            if (trial.test.settled()) continue;
            append(trial.a, readings->first, trial.metric);
            append(trial.b, readings->second, trial.metric);
            trial.test.add(trial.a.samples.back(), trial.b.samples.back());
        }
    } catch (const Failure& failure) {
        error = failure.what();
    }
    return true;
}

bool Comparison::run_round(Sampler& sampler, Progress& progress) {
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

std::string Comparison::describe(const Entry& current) const {
    const auto open = std::ranges::find_if_not(current.trials, &PairedTest::settled, &Trial::test);
    const Trial& trial = open != current.trials.end() ? *open : current.trials.front();
    // The name comes last, where a narrow terminal cuts the line.
    std::string line = fmt::format("{}: {}", describe_estimate(trial.test), title_of(current.benchmark->id));
    if (entries_.size() == 1) return line;
    return fmt::format("{} of {} open, {}", std::ranges::count_if(entries_, &Entry::is_open), entries_.size(),
                       line);
}

std::vector<Row> Comparison::rows() const {
    std::vector<Row> rows;
    for (const Entry& entry : entries_) {
        const BenchmarkId& id = entry.benchmark->id;
        for (const Trial& trial : entry.trials) {
            rows.push_back(entry.error.empty() ? paired_row(id, trial.metric, trial.test, trial.a, trial.b)
                                               : failed_row(id, trial.metric, entry.error));
        }
    }
    return rows;
}

Row paired_row(const BenchmarkId& id, const Metric& metric, const PairedTest& test, Series a, Series b) {
    const Finding finding = test.finding();
    return {id, metric, std::move(a), std::move(b), verdict_for(finding.change, metric.better), finding};
}

}  // namespace regress
