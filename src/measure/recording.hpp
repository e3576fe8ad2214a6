#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "measure/runner.hpp"
#include "measure/sampler.hpp"
#include "results/progress.hpp"

namespace regress {

// Samples side A of several benchmarks. They take turns, so that each meets the machine's changing moods.
class Recording {
public:
    // The benchmarks outlive the recording.
    explicit Recording(std::vector<Benchmark>& benchmarks);

    // Until each benchmark has this many samples or has failed, or the budget ends.
    void run(std::size_t samples, Sampler& sampler, Progress& progress);

    // What is known so far: a row for each benchmark and metric, in order.
    [[nodiscard]] std::vector<Row> rows() const;

private:
    struct Entry {
        Benchmark* benchmark;
        std::vector<Series> series;  // one for each gauge
        Params gaps;
        std::string error;

        bool take_sample(Sampler& sampler);
    };

    std::vector<Entry> entries_;
};

}  // namespace regress
