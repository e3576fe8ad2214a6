// A sequential test on single runs, each of whose side a fair coin has chosen. Before the toss it fixes a bet
// g, a function between -1 and 1 that never falls. With z the run's log, less the null's shift if it is B's,
// the wealth is multiplied by 1 + g(z) for a run of B, and by 1 - g(z) for one of A. Under the null, B's z is
// no larger than A's in distribution, so that factor has a mean of at most one, whatever g is. By Ville's
// inequality the wealth then ever reaches 1/alpha with chance at most alpha. A forecast only chooses g.
#pragma once

#include <vector>

#include "results/row.hpp"
#include "stats/pair.hpp"

namespace regress::stats {

// Of a run's log, as a histogram with heavy tails beyond it.
class Forecast {
public:
    // The masses lie at `first`, `first + unit` and so on. The unit may be negative.
    Forecast(double first, double unit, std::vector<double> masses);

    [[nodiscard]] double unit() const { return unit_; }
    [[nodiscard]] double median() const;
    [[nodiscard]] double chance_below(double log) const;

private:
    double low_;
    double unit_;
    std::vector<double> below_;  // the chance below each border of a bar
};

class CoinTest {
public:
    // It shows that B lies beyond A in this direction, by more than the margin.
    CoinTest(Change direction, double margin, double alpha);

    // The forecasts, for a run of either side, were made before the coin was tossed. The value is positive.
    void add(const Run& run, const Forecast& of_a, const Forecast& of_b);

    [[nodiscard]] bool has_confirmed() const { return has_confirmed_; }
    [[nodiscard]] std::size_t runs() const { return runs_.size(); }

    // About how many more runs a plain step needs.
    [[nodiscard]] double runs_to_go() const;

    // `shift` is an estimate of the log of B over A. Each end of the interval errs with chance at most alpha.
    [[nodiscard]] TestResult result(double shift) const;

private:
    struct Seen {
        double log;
        bool is_b;
        Forecast of_a;
        Forecast of_b;
    };

    // For the null that the shift is at most `shift`, or with a `sign` of -1, at least that. It stakes
    // `boldness` times Kelly's share.
    [[nodiscard]] static double payoff(const Seen& run, double shift, double sign, double boldness = 1);
    [[nodiscard]] bool rejects(double shift, double sign) const;

    Change direction_;
    double sign_;
    double margin_;  // as a signed log
    double alpha_;
    double wealth_ = 1;
    bool has_confirmed_ = false;
    std::vector<Seen> runs_;
};

}  // namespace regress::stats
