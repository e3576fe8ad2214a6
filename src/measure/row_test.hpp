#pragma once

#include <string>
#include <vector>

#include "measure/runner.hpp"
#include "stats/paired_test.hpp"

namespace regress::measure {

// One row of a comparison: its samples so far, and the test that they go to.
struct RowTest {
    // The metric spec outlives it, and its settings win over `shared`.
    RowTest(const MetricSpec& its_spec, const stats::TestParams& shared, std::uint64_t its_seed);

    [[nodiscard]] bool is_open() const {
        return error.empty() && !is_stopped && !is_set_aside && !test.settled();
    }
    [[nodiscard]] bool has_changed() const {
        return test.change() == Change::up || test.change() == Change::down;
    }
    [[nodiscard]] bool prefers_lone_runs() const { return test.prefers_lone_runs() && !awaits_level(); }
    [[nodiscard]] Row row(const std::string& benchmarks_error) const;
    [[nodiscard]] std::vector<stats::Pair> pairs() const;

    // How far it seems to have moved that way, as a log ratio, while that is a lot or nearly all of its pairs
    // agree on it. Otherwise 0.
    [[nodiscard]] double apparent_change(Change direction) const;
    // The same for the worse, while the row deserves more than its share of the runs.
    [[nodiscard]] double suspicion() const;

    // A sample may have been taken for other rows, and lack this one's value.
    void add(const Sample& of_a, const Sample& of_b);
    void add(const Sample& sample, bool is_b);

    const MetricSpec* spec;
    stats::TestParams params;
    std::uint64_t seed;
    stats::PairedTest test;
    Series a;
    Series b;
    std::vector<stats::Order> orders;
    std::string error;
    bool is_stopped = false;    // for a check over layouts
    bool is_set_aside = false;  // as it looks unchanged, and the job's verdict is known
    bool was_taken = false;
    std::size_t next_look = 32;  // at whether it looks regressed, in pairs

private:
    bool has_value_in(const Sample& sample);
    [[nodiscard]] bool awaits_level() const;
    void apply_least_amount();
};

// A change of this share or more is unlikely to be noise, even in a single pair.
inline constexpr double gross_change = 0.25;

// The row for a paired test and the samples that went into it.
Row paired_row(const BenchmarkId& id, const Metric& metric, const stats::PairedTest& test, Series a,
               Series b);

}  // namespace regress::measure
