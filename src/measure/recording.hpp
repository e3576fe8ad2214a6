#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "measure/runner.hpp"
#include "measure/sampler.hpp"
#include "util/progress.hpp"

namespace regress::measure {

// Samples side A of several benchmarks. They take turns, so that a drift of the machine affects them alike.
class Recording {
public:
    // The benchmarks outlive the recording.
    Recording(std::vector<Benchmark>& benchmarks, std::size_t samples);

    // Gives each benchmark one more sample. False once all have enough or have failed, or the budget has
    // ended.
    bool run_round(Sampler& sampler, Progress& progress);

    // What is known so far: a row for each metric spec, and then the benchmark's unmeasured ones.
    [[nodiscard]] std::vector<Row> rows_of(std::size_t place) const;

private:
    struct Entry {
        Benchmark* benchmark;
        std::vector<Series> series;  // one for each metric spec
        Params gaps;
        std::string error;

        bool take(const BatchResult& result);
    };

    [[nodiscard]] std::string describe(const Entry& entry) const;

    std::vector<Benchmark>* benchmarks_;
    std::vector<Entry> entries_;
    std::size_t samples_;
    std::size_t rounds_ = 0;
};

}  // namespace regress::measure
