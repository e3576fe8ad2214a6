#pragma once

#include <memory>
#include <string>
#include <vector>

#include "measure/batches.hpp"
#include "measure/row_test.hpp"
#include "util/progress.hpp"

namespace regress::measure {

// Compares A with B on several benchmarks. They take turns, a pair each, and one that has settled leaves
// the rest of the budget to the others. Under a short budget, those that look worst get more than their turn,
// and so do a few suspects in a large suite, which filtered runs settle at little cost.
class Comparison {
public:
    // All rows share the alpha. The benchmarks outlive the comparison, and their own runners give the pairs.
    Comparison(std::vector<Benchmark>& benchmarks, Sampler& sampler, stats::Alpha alpha, std::uint64_t seed);
    // The same with pairs from elsewhere: a source for each benchmark.
    Comparison(std::vector<Benchmark>& benchmarks, std::vector<std::shared_ptr<PairSource>> sources,
               stats::Alpha alpha, std::uint64_t seed);

    // Gives each open benchmark one more observation, or as many as keep all slots busy. False once none
    // is open or the budget has ended.
    bool run_round(Progress& progress);

    // The rows that have been shown to differ, and are not in doubt. Takes far less time than `rows_of`.
    struct Finding {
        std::size_t place;  // of the benchmark
        const RowTest* test;
        Verdict verdict;
    };
    [[nodiscard]] std::vector<Finding> findings() const;

    // For a job whose verdict no other row can change: unless all are nearly settled, those that look
    // unchanged get no more pairs. With false, they are taken up again.
    void set_quiet_rows_aside(bool is_wanted);
    [[nodiscard]] std::size_t rows_set_aside() const;

    // What is known so far: a row for each metric spec, and then the benchmark's unmeasured ones.
    [[nodiscard]] std::vector<Row> rows_of(std::size_t place, Notes* notes = nullptr) const;
    [[nodiscard]] std::vector<Row> rows(Notes* notes = nullptr) const;
    [[nodiscard]] Row row_of(const Finding& finding) const {
        return finding.test->row(entries_[finding.place].error, alpha_);
    }
    [[nodiscard]] PairSource& source_of(std::size_t place) const { return *entries_[place].source; }

    [[nodiscard]] const std::vector<RowTest>& tests_of(std::size_t place) const {
        return entries_[place].rows;
    }

private:
    struct Entry {
        Benchmark* benchmark;
        std::shared_ptr<PairSource> source;
        std::vector<RowTest> rows;
        std::string error;
        std::size_t checked_pairs = 0;

        [[nodiscard]] bool is_open() const;
        [[nodiscard]] std::vector<RowTest*> open_rows();
        [[nodiscard]] std::vector<RowTest*> suspects();
        [[nodiscard]] double pairs_to_go() const;
        [[nodiscard]] double suspicion() const;
        // Each is false if the budget has ended.
        bool attempt(const std::vector<RowTest*>& wanted, const std::function<bool()>& run);
        bool feed(const std::vector<RowTest*>& wanted,
                  const std::function<std::optional<SamplePair>()>& next);
        bool run_turn(const std::vector<RowTest*>& wanted, Sampler* sampler);
        bool run_check();
    };

    bool run_turns(Places open, Progress& progress);
    bool run_batches(std::vector<Places> batches, Progress& progress);
    [[nodiscard]] double seconds_to_go() const;
    [[nodiscard]] std::string describe() const;

    std::vector<Benchmark>* benchmarks_;
    Sampler* sampler_ = nullptr;  // unless the pairs come from elsewhere
    double alpha_;
    std::vector<Entry> entries_;
    std::size_t rounds_to_settle_ = 0;
    bool is_budget_short_ = false;  // for all open rows to settle
    double seconds_a_round_ = 0;    // as the last one took
    double seconds_in_budget_ = 0;
};

}  // namespace regress::measure
