#include "measure/recording.hpp"

#include <fmt/core.h>

#include "results/errors.hpp"
#include "results/units.hpp"
#include "stats/summary.hpp"

namespace regress {

Recording::Recording(std::vector<Benchmark>& benchmarks) {
    for (Benchmark& benchmark : benchmarks)
        entries_.push_back({&benchmark, std::vector<Series>(benchmark.metrics.size())});
}

bool Recording::Entry::take_sample(Sampler& sampler) {
    try {
        const auto reading = sampler.single(benchmark->a);
        if (!reading) return false;
        for (std::size_t i = 0; i < series.size(); ++i) append(series[i], *reading, benchmark->metrics[i]);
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
            if (!entry.error.empty() || !entry.take_sample(sampler)) continue;
            going = true;
            progress.update([&] {
                const std::string typical =
                    format_value(median(entry.series.front().samples), entry.benchmark->metrics.front().unit);
                return fmt::format("sample {} of {}, median {}: {}", round, samples, typical,
                                   title_of(entry.benchmark->id));
            });
        }
    }
}

std::vector<Row> Recording::rows() const {
    std::vector<Row> rows;
    for (const Entry& entry : entries_) {
        const Benchmark& benchmark = *entry.benchmark;
        for (std::size_t i = 0; i < entry.series.size(); ++i) {
            rows.push_back(entry.error.empty() ? Row{benchmark.id, benchmark.metrics[i], entry.series[i]}
                                               : failed_row(benchmark.id, benchmark.metrics[i], entry.error));
        }
    }
    return rows;
}

}  // namespace regress
