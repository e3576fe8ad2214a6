#pragma once

#include <cstddef>
#include <vector>

#include "stats/exclusion.hpp"
#include "stats/handicap.hpp"
#include "stats/noise_scale.hpp"
#include "stats/pair.hpp"

namespace regress {

// Bets on a pair's log ratio alone. They need no more than that it is as likely to fall above the true shift
// as below it, by any given distance, so a mere change of spread does not move them.
class PairBets final : public Bets {
public:
    // The stakes suit shifts around `aim`; any shift wins in the end.
    explicit PairBets(double aim) : aim_(aim), noise_(aim), handicap_(aim) {}

    // Gives the log ratio without the later run's handicap.
    double add(double log_ratio, Order order, double least_noise);

    [[nodiscard]] std::size_t tosses() const override { return tosses_.size(); }
    [[nodiscard]] Purses first_purses(bool towards_zero) const override;
    void pay(std::size_t toss, double sign, Interval levels, Purses& purses) const override;

    // The median distance of the latest pairs from their median.
    [[nodiscard]] double spread() const { return noise_.value(); }

    // How hard a pair pulls the estimate up from a level. An outlier's say is bounded.
    [[nodiscard]] double pull(std::size_t toss, double level) const;

    // The level at which the pulls cancel. There is at least one pair.
    [[nodiscard]] double estimate() const;

private:
    // All but the log ratio was known before the pair was run.
    struct Toss {
        double log_ratio;
        double unit;  // of the stakes
        double centre;
        double reach;  // further from the centre, a pair is more likely an outlier than news
    };

    double aim_;
    NoiseScale noise_;
    Handicap handicap_;
    std::vector<Toss> tosses_;
};

}  // namespace regress
