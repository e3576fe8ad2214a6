// Testing by betting. The null hypothesis is that the true shift, the log of B over A, has some value. What
// was observed in one run order then says what the other order would have shown, and the coin made both
// equally likely. A bet on one against the other is therefore fair, whatever the noise, and its wealth is a
// martingale. By Ville's inequality it ever reaches 1/alpha with chance at most alpha. Stakes may depend on
// earlier observations, and a weighted sum of such martingales is one too.
//
// A verdict must reject every shift up to an edge. So the shifts are cut into ranges, and each range wins the
// least that any of its shifts would, which makes its wealth a supermartingale.
#pragma once

#include <cstddef>
#include <vector>

#include "results/row.hpp"

namespace regress::stats {

// The wealth of each of several betting strategies, which suit different sizes of shift.
using Wealths = std::vector<double>;

// Bets that the true shift lies above the null's. With a `sign` of -1 all logs are negated, so it bets on
// below.
class BettingMartingale {
public:
    [[nodiscard]] virtual std::size_t observations() const = 0;

    // They add up to one. `towards_zero` says that the null lies below the threshold's lower edge, where the
    // likeliest truth is no change at all.
    [[nodiscard]] virtual Wealths initial_wealths(bool towards_zero) const = 0;

    // Settles one observation's bets. The wealth grows by no more than it would under any one of the null
    // shifts.
    virtual void apply_bet(std::size_t observation, double sign, Interval null_shifts,
                           Wealths& wealths) const = 0;

protected:
    BettingMartingale() = default;
    BettingMartingale(const BettingMartingale&) = default;
    BettingMartingale& operator=(const BettingMartingale&) = default;
    ~BettingMartingale() = default;
};

// A sequential test of the null hypothesis that the shift is at most `edge`.
class OneSidedTest {
public:
    // The chance of rejecting the true shift, by where that lies against the threshold's band.
    struct Alphas {
        double below = 0;
        double inside = 0;
        double above = 0;
    };

    struct Setup {
        double sign = 1;
        double expected_effect = 0;  // the size of shift that the stakes are chosen for
        Interval band;               // the shifts inside the threshold
        Alphas alphas;
    };

    OneSidedTest(const BettingMartingale& martingale, const Setup& setup, double edge);

    // Takes in the martingale's new observations.
    void update(const BettingMartingale& martingale);

    [[nodiscard]] bool has_rejected() const { return open_.empty(); }

    // What `update` and then `has_rejected` would say. It stops at the first range that is not rejected.
    [[nodiscard]] bool would_reject(const BettingMartingale& martingale) const;

private:
    struct Range {
        Interval null_shifts;
        double goal;  // the wealth at which they are rejected
        Wealths wealths;
        std::size_t observations = 0;
    };

    bool is_rejected(Range& range, const BettingMartingale& martingale) const;

    double sign_;
    std::vector<Range> open_;
};

}  // namespace regress::stats
