#include "measure/recording.hpp"

#include <fmt/core.h>

#include "measure/batches.hpp"
#include "results/units.hpp"
#include "stats/summary.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"

namespace regress::measure {

Recording::Recording(std::vector<Benchmark>& benchmarks, std::size_t samples)
    : benchmarks_(&benchmarks), samples_(samples) {
    for (Benchmark& benchmark : benchmarks)
        entries_.push_back({&benchmark, std::vector<Series>(benchmark.specs.size())});
}

bool Recording::Entry::take(const BatchResult& result) {
    try {
        if (result.failure) std::rethrow_exception(result.failure);
    } catch (const Failure& failure) {
        error = failure.what();
    }
    for (const Sample& sample : result.samples) {
        gaps.insert(sample.gaps.begin(), sample.gaps.end());
        for (std::size_t i = 0; i < series.size(); ++i) {
            if (!sample.gaps.contains(benchmark->specs[i].key))
                add_sample(series[i], sample, benchmark->specs[i]);
        }
    }
    return !result.samples.empty();
}

std::string Recording::describe(const Entry& entry) const {
    const MetricSpec& spec = entry.benchmark->specs.front();
    const std::vector<double>& so_far = entry.series.front().samples;
    const std::string typical =
        so_far.empty() ? "unknown" : format_value(stats::median(so_far), spec.metric.unit);
    return fmt::format("sample {} of {}, median {}: {}", rounds_, samples_, typical, title_of(spec.id));
}

bool Recording::run_round(Sampler& sampler, Progress& progress) {
    if (rounds_ == samples_) return false;
    ++rounds_;
    Places open;
    for (std::size_t place = 0; place < entries_.size(); ++place) {
        if (entries_[place].error.empty() && !entries_[place].series.empty()) open.push_back(place);
    }
    bool ran = false;
    for (const Places& batch : form_batches(*benchmarks_, open)) {
        const std::vector<BatchResult> results = sampler.batch(benchmarks_at(*benchmarks_, batch));
        for (std::size_t i = 0; i < batch.size(); ++i) {
            Entry& entry = entries_[batch[i]];
            if (!entry.take(results[i])) continue;
            ran = true;
            progress.update([&] { return describe(entry); });
        }
    }
    return ran;
}

std::vector<Row> Recording::rows_of(std::size_t place) const {
    const Entry& entry = entries_[place];
    std::vector<Row> rows;
    for (std::size_t i = 0; i < entry.series.size(); ++i) {
        const MetricSpec& spec = entry.benchmark->specs[i];
        const std::string& error = entry.gaps.contains(spec.key) ? entry.gaps.at(spec.key) : entry.error;
        Row& row = rows.emplace_back(error.empty() ? Row{spec.id, spec.metric, entry.series[i]}
                                                   : failed_row(spec.id, spec.metric, error));
        if (error.empty() && entry.series[i].samples.empty()) row.verdict = Verdict::inconclusive;
    }
    append(rows, entry.benchmark->unmeasured);
    return rows;
}

}  // namespace regress::measure
