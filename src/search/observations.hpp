#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include <set>
#include "results/row.hpp"
#include "search/oracle.hpp"
#include "search/robust_fit.hpp"
#include "search/search_result.hpp"
#include "stats/dither.hpp"
#include "stats/noise_scale.hpp"
#include "stats/order_effect.hpp"

namespace regress::search {

// The comparison that showed the two ends to differ.
struct EndsComparison {
    PointPair points;
    std::vector<stats::Pair> pairs;
    TestResult result;
};

// Every pair of one search, and estimates from them. They steer the search, and carry no error rate. Log
// ratios have their sign chosen so that the change between the ends is positive.
class Observations {
public:
    Observations(Oracle& oracle, const EndsComparison& ends, double threshold, std::uint64_t seed);

    [[nodiscard]] Oracle& oracle() const { return *oracle_; }
    [[nodiscard]] PointPair ends() const { return ends_; }
    [[nodiscard]] Change direction() const { return direction_; }

    // The ends' change, and the smallest change that is worth a search.
    [[nodiscard]] double size() const { return size_; }
    [[nodiscard]] double least_size() const { return least_size_; }

    // Runs one pair, and gives its values as they are.
    stats::Pair measure(PointPair points, Freshness freshness = Freshness::any);

    // Takes in a pair that was run without it.
    void record(PointPair points, const stats::Pair& pair);

    [[nodiscard]] const std::vector<PairObservation>& all() const { return all_; }
    [[nodiscard]] std::set<Point> measured_points() const;
    [[nodiscard]] const std::vector<stats::Pair>& values(PointPair points) const;

    // About how many pairs tell a step of this size from none, at odds of twenty to one.
    [[nodiscard]] double pairs_to_tell(double size) const;

    [[nodiscard]] Estimate estimate(const Contrast& contrast) const;

    // The same for a report, where one outlier must not show. Its error is absent if a single pair decides
    // it.
    [[nodiscard]] std::pair<double, std::optional<double>> reported(const Contrast& contrast) const;

    // Whether the change is so large that its size varies with the machine's state. Sums that include it
    // mislead.
    [[nodiscard]] bool is_large_step(PointPair points) const;

    // Measures until the contrast is clearly large enough to search, and returns its size, or until it
    // probably is not.
    std::optional<double> measure_until_decided(const Contrast& asked);

    // The same for what the causes so far leave unexplained, with no more than that effort.
    std::optional<double> measure_residual(const Contrast& residual, Effort effort);

    // The largest change that these two left undecided, because that would have cost too much. Else 0.
    [[nodiscard]] double overlooked() const { return overlooked_; }

    // Measures until the change between the points is clearly on one side of `level`.
    bool exceeds(PointPair points, double level);

    // Whether many runs have shown that each point always gives the same value, as with a size or a count.
    [[nodiscard]] bool are_values_exact() const;

    // Identical builds are taken to be equally fast, until the pairs say otherwise.
    [[nodiscard]] bool are_identical(PointPair points) const {
        return trusts_identical_builds_ && oracle_->are_identical(points);
    }
    [[nodiscard]] bool trusts_identical_builds() const { return trusts_identical_builds_; }
    void distrust_identical_builds() { trusts_identical_builds_ = false; }

private:
    struct Record {
        stats::Dither dither;  // one each, or a step between exact counts would pass for a tick
        std::vector<stats::Pair> values;
        std::vector<double> log_ratios;  // as observed
        std::vector<double> mean_logs;
    };

    [[nodiscard]] double noise() const;
    void measure_most_telling(const Contrast& contrast);
    [[nodiscard]] RobustFit fit(std::span<const PairObservation> observed) const;
    [[nodiscard]] const RobustFit& whole_fit() const;
    [[nodiscard]] std::optional<Contrast> flattened(const Contrast& contrast) const;
    [[nodiscard]] const RobustFit& fit_for(const Contrast& contrast) const;
    [[nodiscard]] double odds_of_change(Estimate estimate) const;
    void measure_each(const Contrast& contrast, std::size_t pairs);

    Oracle* oracle_;
    PointPair ends_;
    Change direction_;
    double size_ = 0;
    double least_size_ = 0;
    double least_noise_ = 0;
    double overlooked_ = 0;
    std::optional<std::size_t> pairs_for_first_cause_;
    bool discounts_outliers_ = true;
    stats::Random random_;
    stats::NoiseScale noise_{0};
    stats::OrderEffect order_effect_{0};
    std::map<PointPair, Record> records_;
    std::vector<PairObservation> all_;
    std::vector<double> scatter_;    // how far each pair lay from the previous one of the same points
    std::vector<double> mean_logs_;  // the mean logs of the latest pairs
    mutable std::optional<RobustFit> fit_;
    mutable std::optional<RobustFit> fit_without_large_steps_;
    bool trusts_identical_builds_ = true;
};

}  // namespace regress::search
