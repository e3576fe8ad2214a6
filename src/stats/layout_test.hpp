#pragma once

#include <span>
#include <vector>
#include "stats/paired_test.hpp"

namespace regress::stats {

// How pairs are spread over layouts.
struct LayoutDesign {
    std::size_t layouts = 0;  // of each side; 0 where every pair has new ones
    std::size_t pairs_each = 1;
};

// The test for pairs whose sides are linked again with random padding. Its unit is a layout, however many
// runs that had. With new layouts for every pair their effect is just more noise, and the paired test holds
// as it is. A fixed number of layouts gets a t-test on their median log ratios, and a test for stalls on
// what lies around those medians.
class LayoutTest {
public:
    LayoutTest(const TestParams& params, LayoutDesign design, std::uint64_t seed);

    void add(const Pair& pair);
    [[nodiscard]] bool settled() const;
    [[nodiscard]] TestResult result() const;

    [[nodiscard]] std::size_t layouts() const {
        return (pairs_.size() + design_.pairs_each - 1) / design_.pairs_each;
    }
    [[nodiscard]] const std::vector<Pair>& pairs() const { return pairs_; }

    [[nodiscard]] std::optional<double> largest_harm(double alpha) const;

    // For a result that is still unknown: whether the layouts so far speak against a change of this ratio.
    [[nodiscard]] bool speaks_against(double ratio) const;

private:
    [[nodiscard]] std::vector<double> medians() const;
    [[nodiscard]] std::vector<double> log_ratios() const;
    [[nodiscard]] TestResult typical_result() const;
    [[nodiscard]] TailTest stalls() const;

    TestParams params_;
    LayoutDesign design_;
    PairedTest sequential_;
    std::vector<Pair> pairs_;
};

// The standard deviation of a layout's effect on one side: what the pairs over layouts scatter more than
// those of the programs as built.
double layout_spread(std::span<const Pair> over_layouts, std::span<const Pair> as_built);

}  // namespace regress::stats
