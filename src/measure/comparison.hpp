#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "measure/batches.hpp"
#include "measure/runner.hpp"
#include "measure/sampler.hpp"
#include "stats/paired_test.hpp"
#include "util/progress.hpp"

namespace regress::measure {

// Compares A with B on several benchmarks. They take turns, a pair each, and one that has settled leaves
// the rest of the budget to the others. Under a short budget, those that look worst get more than their turn.
class Comparison {
public:
    // `test_params.alpha` covers all rows together. Each row brings its own margin, direction and method. The
    // benchmarks outlive the comparison.
    Comparison(std::vector<Benchmark>& benchmarks, stats::TestParams test_params, std::uint64_t seed);

    // Gives each open benchmark one more observation, or as many as keep all slots busy. False once none
    // is open or the budget has ended.
    bool run_round(Sampler& sampler, Progress& progress);

    // The same, with pairs from elsewhere. `pair` gets the benchmark's place in the list.
    using Pairs = std::function<std::optional<std::pair<Sample, Sample>>(std::size_t)>;
    bool run_round(const Pairs& pair, Progress& progress);

    // How many rows have been shown to differ. Takes far less time than `rows`.
    [[nodiscard]] std::size_t rows_changed() const;

    // Those of the measured rows so far. As quick.
    [[nodiscard]] std::vector<Verdict> verdicts() const;

    // What a metric's row was judged on, where the pairs came from elsewhere.
    [[nodiscard]] std::vector<stats::Pair> pairs_of(const MetricSpec& spec) const;

    [[nodiscard]] Row row_of(const MetricSpec& spec) const;
    [[nodiscard]] const stats::TestParams& params_of(const MetricSpec& spec) const;

    // The rows that have come to differ, or to look regressed for long, since the last call. Each comes with
    // its benchmark's place.
    std::vector<std::pair<std::size_t, const MetricSpec*>> take_changed();

    // A row that is stopped gets no more pairs.
    void set_stopped(const MetricSpec& spec, bool is_stopped);

    // What is known so far: a row for each benchmark and metric, in order.
    [[nodiscard]] std::vector<Row> rows() const;

private:
    struct RowTest {
        const MetricSpec* spec;
        stats::TestParams params;
        stats::PairedTest test;
        Series a;
        Series b;
        std::vector<stats::Order> orders;
        std::string error;

        bool is_stopped = false;
        bool was_taken = false;
        std::size_t next_look = 32;  // at whether it looks regressed, in pairs

        [[nodiscard]] bool is_open() const { return error.empty() && !is_stopped && !test.settled(); }
        [[nodiscard]] Row row(const std::string& benchmarks_error) const;
        [[nodiscard]] std::vector<stats::Pair> pairs() const;
        [[nodiscard]] double suspicion() const;
        bool has_value_in(const Sample& sample);
        void add(const Sample& of_a, const Sample& of_b);
        void add(const Sample& sample, bool is_b);
    };

    struct Entry {
        Benchmark* benchmark;
        std::vector<RowTest> rows;
        std::string error;

        [[nodiscard]] bool is_open() const;
        [[nodiscard]] double suspicion() const;
        void want_open_keys() const;
        bool run_pair(const Pairs& pair, std::size_t place);
        bool take(const BatchResult& result, NodeCheck& node_check);
        [[nodiscard]] bool prefers_lone_runs() const;
        bool run_alone(Sampler& sampler);
        bool attempt(const std::function<bool()>& run);
    };

    [[nodiscard]] std::pair<std::size_t, std::size_t> place_of(const MetricSpec& spec) const;
    bool run_turns(Places open, Sampler& sampler, Progress& progress);
    bool run_batches(std::vector<Places> batches, Sampler& sampler, Progress& progress);
    [[nodiscard]] std::string describe(const Entry& current) const;

    std::vector<Benchmark>* benchmarks_;
    std::vector<Entry> entries_;
    std::size_t rounds_to_settle_;
    bool is_budget_short_ = false;  // for all open rows to settle
};

// The row for a paired test and the samples that went into it.
Row paired_row(const BenchmarkId& id, const Metric& metric, const stats::PairedTest& test, Series a,
               Series b);

}  // namespace regress::measure
