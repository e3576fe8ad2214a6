#include "measure/recording.hpp"

#include <fmt/core.h>

#include "results/errors.hpp"
#include "results/units.hpp"
#include "stats/summary.hpp"

namespace regress {

Recording::Recording(std::vector<Benchmark>& benchmarks) {
    for (Benchmark& benchmark : benchmarks)
        entries_.push_back({&benchmark, std::vector<Series>(benchmark.gauges.size())});
}

bool Recording::Entry::take_sample(Sampler& sampler) {
    try {
        const auto reading = sampler.single(benchmark->a);
        if (!reading) return false;
        gaps.insert(reading->gaps.begin(), reading->gaps.end());
        for (std::size_t i = 0; i < series.size(); ++i) {
            if (!reading->gaps.contains(benchmark->gauges[i].key))
                append(series[i], *reading, benchmark->gauges[i]);
        }
        return true;
    } catch (const Failure& failure) {
        error = failure.what();
        return false;
    }
}

void Recording::run(std::size_t samples, Sampler& sampler, Progress& progress) {
    bool going = true;
    for (std::size_t round = 1; going && round <= samples; ++round) {
        going = false;
        for (Entry& entry : entries_) {
            if (!entry.error.empty() || entry.series.empty() || !entry.take_sample(sampler)) continue;
            going = true;
            progress.update([&] {
                const Gauge& gauge = entry.benchmark->gauges.front();
                const std::vector<double>& so_far = entry.series.front().samples;
                const std::string typical =
                    so_far.empty() ? "unknown" : format_value(median(so_far), gauge.metric.unit);
                return fmt::format("sample {} of {}, median {}: {}", round, samples, typical,
                                   title_of(gauge.id));
            });
        }
    }
}

std::vector<Row> Recording::rows() const {
    std::vector<Row> rows;
    for (const Entry& entry : entries_) {
        const Benchmark& benchmark = *entry.benchmark;
        for (std::size_t i = 0; i < entry.series.size(); ++i) {
            const auto& [id, metric, key] = benchmark.gauges[i];
            const std::string& error = entry.gaps.contains(key) ? entry.gaps.at(key) : entry.error;
            rows.push_back(error.empty() ? Row{id, metric, entry.series[i]} : failed_row(id, metric, error));
        }
        rows.insert(rows.end(), benchmark.unmeasured.begin(), benchmark.unmeasured.end());
    }
    return rows;
}

}  // namespace regress
