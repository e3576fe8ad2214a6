#pragma once

#include <deque>
#include <functional>
#include "measure/comparison.hpp"
#include "measure/layouts.hpp"
#include "results/row_choice.hpp"

namespace regress::measure {

// Runs beside a comparison. A row that comes out changed by so little that code layout could be the cause is
// measured again over many layouts, and that result stands.
class LayoutCheck {
public:
    // Both get the benchmark's place in the list.
    struct Runs {
        std::function<LayoutPlan(std::size_t place, std::size_t asked)> plan;
        // Absent once the budget has ended.
        std::function<std::optional<std::pair<Sample, Sample>>(std::size_t place, stats::LayoutDesign design,
                                                               std::size_t pairs_so_far)>
            pair;
    };

    // The runs of the benchmarks' own runners.
    static Runs runs_of(std::vector<Benchmark>& benchmarks, Sampler& sampler);

    // The comparison and the benchmarks outlive it.
    LayoutCheck(Comparison& comparison, std::vector<Benchmark>& benchmarks, Runs runs, std::uint64_t seed);

    // Takes up the comparison's new changes, and runs a pair for each benchmark that is being checked. False
    // if there was none to run.
    bool run_round(Progress& progress);

    [[nodiscard]] bool is_checking(const MetricSpec& spec) const;
    // It grows when a row has changed in the comparison, or its check has ended.
    [[nodiscard]] std::size_t findings() const { return comparison_->rows_changed() + ended_; }
    // Whether a row has regressed that is not in doubt, and that none of the waivers could cover.
    [[nodiscard]] bool has_regression(const std::vector<Waiver>& waivers = {}) const;

    // The comparison's rows and pairs, but for those that were measured over layouts.
    [[nodiscard]] std::vector<Row> rows() const;
    [[nodiscard]] std::vector<stats::Pair> pairs_of(const MetricSpec& spec) const;

    // Which changes were only layout, and for which that was not ruled out.
    [[nodiscard]] std::vector<std::string> notes() const;

private:
    struct RowCheck {
        const MetricSpec* spec;
        stats::LayoutTest test;
    };

    struct Entry {
        std::optional<LayoutPlan> plan;
        std::vector<const MetricSpec*> waiting;  // for the next new layouts
        std::deque<RowCheck> rows;
        std::size_t pairs = 0;
    };

    void admit_waiting(Entry& entry, std::size_t place);
    bool run_pair(Entry& entry, std::size_t place, Progress& progress);
    [[nodiscard]] const RowCheck* check_of(const MetricSpec& spec) const;
    [[nodiscard]] Row row_for(const MetricSpec& spec, Row as_built) const;

    Comparison* comparison_;
    std::vector<Benchmark>* benchmarks_;
    Runs runs_;
    stats::Random random_;
    std::vector<Entry> entries_;
    std::size_t ended_ = 0;
};

// Puts the result over layouts in place of the row's own, which was measured on `as_built`.
void judge_over_layouts(Row& row, const stats::LayoutTest& test, std::span<const stats::Pair> as_built);

}  // namespace regress::measure
