#pragma once

#include <cstddef>
#include <vector>

#include "stats/noise_scale.hpp"
#include "stats/one_sided_test.hpp"
#include "stats/order_effect.hpp"
#include "stats/pair.hpp"

namespace regress::stats {

// Bets on a pair's log ratio alone. It assumes only that the log ratio is symmetric about the true shift, so
// a mere change of spread does not move it.
class PairedMartingale final : public BettingMartingale {
public:
    // The stakes suit shifts around `expected_effect`. Any other shift is found too, only later.
    explicit PairedMartingale(double expected_effect)
        : expected_effect_(expected_effect), noise_(expected_effect), order_effect_(expected_effect) {}

    // Returns the log ratio, corrected for the effect of run order.
    double add(double log_ratio, Order order, double least_noise);

    [[nodiscard]] std::size_t observations() const override { return observations_.size(); }
    [[nodiscard]] Wealths initial_wealths(bool towards_zero) const override;
    void apply_bet(std::size_t observation, double sign, Interval null_shifts,
                   Wealths& wealths) const override;

    // The median absolute deviation of the latest pairs.
    [[nodiscard]] double spread() const { return noise_.value(); }

    // A pair's term in Huber's estimating equation, at that shift. An outlier's influence is bounded.
    [[nodiscard]] double influence(std::size_t observation, double null_shift) const;

    // The M-estimate of the shift, at which the influences cancel. There is at least one pair.
    [[nodiscard]] double estimate() const;
    // The median absolute deviation of all pairs, about that estimate.
    [[nodiscard]] double overall_spread() const;

private:
    // All but the log ratio is predictable: it was known before the pair was run.
    struct Observation {
        double log_ratio;
        double unit;  // of the stakes
        double centre;
        double reach;  // beyond this distance from the centre, a pair is probably an outlier
    };

    double expected_effect_;
    NoiseScale noise_;
    OrderEffect order_effect_;
    std::vector<Observation> observations_;
};

}  // namespace regress::stats
