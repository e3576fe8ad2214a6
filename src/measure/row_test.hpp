#pragma once

#include <optional>
#include <string>
#include <vector>

#include "measure/layouts.hpp"
#include "stats/alpha.hpp"

namespace regress::measure {

// One row of a comparison: its samples so far, and the tests that they go to.
class RowTest {
public:
    // A row that needs no check over layouts stays in the first.
    enum class Stage : std::uint8_t { usual_pairs, awaits_check, check };

    // The metric spec outlives it.
    RowTest(const MetricSpec& its_spec, stats::Alpha alpha, std::uint64_t seed);

    [[nodiscard]] Stage stage() const { return stage_; }
    [[nodiscard]] bool is_open() const {
        return stage_ == Stage::usual_pairs && error_.empty() && !is_set_aside && !test_.settled();
    }
    [[nodiscard]] bool is_checking() const { return error_.empty() && check_ && !check_->settled(); }
    [[nodiscard]] bool has_changed() const {
        return test_.change() == Change::up || test_.change() == Change::down;
    }
    // Whether it has changed, and no check is pending that could take that back.
    [[nodiscard]] std::optional<Verdict> finding() const;
    [[nodiscard]] bool prefers_lone_runs() const { return test_.prefers_lone_runs() && !awaits_level(); }
    [[nodiscard]] const stats::PairedTest& test() const { return test_; }
    [[nodiscard]] std::size_t pairs_taken() const { return std::min(a_.size(), b_.size()); }
    [[nodiscard]] std::vector<stats::Pair> pairs() const;

    // How far it seems to have moved that way, as a log ratio, while that is a lot or nearly all of its pairs
    // agree on it. Otherwise 0.
    [[nodiscard]] double apparent_change(Change direction) const;
    // The same for the worse, while the row deserves more than its share of the runs.
    [[nodiscard]] double suspicion() const;

    // A sample may have been taken for other rows, and lack this one's value.
    void add(const SamplePair& samples);
    void add(const Sample& sample, bool is_b);

    // Has it await a check, if it has come to differ by little, or to look regressed for long.
    void review();
    void start_check(const CheckPlan& plan);

    // With what it could miss at the level `job_alpha`.
    [[nodiscard]] Row row(const std::string& benchmarks_error, double job_alpha) const;
    void note_layouts(const Row& row, Notes& notes) const;

    const MetricSpec* spec;
    bool is_set_aside = false;        // as it looks unchanged, and the job's verdict is known
    bool has_varied_layouts = false;  // in its usual pairs

private:
    bool has_value_in(const Sample& sample);
    [[nodiscard]] bool awaits_level() const;
    void apply_least_amount();
    [[nodiscard]] Row row_of_usual_pairs() const;

    stats::TestParams params_;
    std::uint64_t seed_;
    stats::PairedTest test_;
    Series a_;
    Series b_;
    std::vector<stats::Order> orders_;
    double offset_ = 0;  // that is added to both sides where A is zero, so that an amount is a ratio
    std::string error_;
    Stage stage_ = Stage::usual_pairs;
    stats::LayoutDesign design_;
    std::optional<stats::LayoutTest> check_;
    std::optional<Obstacle> obstacle_;
    std::size_t next_look_ = 32;  // at whether it looks regressed, in pairs
    bool was_reviewed_ = false;
};

// A change of this share or more is unlikely to be noise, even in a single pair.
inline constexpr double gross_change = 0.25;

// The row for a paired test and the samples that went into it.
Row paired_row(const BenchmarkId& id, const Metric& metric, const stats::PairedTest& test, Series a,
               Series b);

// A broken benchmark has not improved. This fails a row whose time or size fell to zero, whose every run
// failed, or in some of whose runs many requests did.
void fail_if_broken(Row& row);

// Gives the row its largest slowdown that is not ruled out, from a bound on the typical run's.
void bound_harm(Row& row, std::optional<double> of_typical_run);

}  // namespace regress::measure
