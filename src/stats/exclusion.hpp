// Tests as bets. Suppose that the true shift is some level. Then what was seen after a toss of the coin says
// what the other face would have shown, and both were equally likely. A bet on the one against the other is
// fair, whatever the noise, and by Ville's inequality its wealth ever reaches 1/alpha with chance at most
// alpha. Stakes may depend on earlier tosses, and a weighted sum of fair bets is fair.
//
// A verdict has to beat every level up to an edge. So the levels are cut into ranges, and each range is paid
// the least that any of its levels would be.
#pragma once

#include <cstddef>
#include <vector>

#include "results/row.hpp"

namespace regress {

// The wealth of each of several guesses at the shift.
using Purses = std::vector<double>;

// Bets that the shift lies above a level. With a `sign` of -1 all logs are negated, so they bet on below.
class Bets {
public:
    [[nodiscard]] virtual std::size_t tosses() const = 0;

    // They add up to one. `towards_zero`: the level is past the threshold below zero, where the likeliest
    // truth is no change at all.
    [[nodiscard]] virtual Purses first_purses(bool towards_zero) const = 0;

    // By no more than any one of the levels would fairly be paid.
    virtual void pay(std::size_t toss, double sign, Interval levels, Purses& purses) const = 0;

protected:
    Bets() = default;
    Bets(const Bets&) = default;
    Bets& operator=(const Bets&) = default;
    ~Bets() = default;
};

// Rules out all levels up to an edge.
class Exclusion {
public:
    // The chance of ruling out the true level, by where that lies.
    struct Alphas {
        double below = 0;
        double inside = 0;
        double above = 0;
    };

    struct Terms {
        double sign = 1;
        double aim = 0;  // the size of shift that the bets expect
        Interval band;   // the levels inside the threshold
        Alphas alphas;
    };

    Exclusion(const Bets& bets, const Terms& terms, double edge);

    // Plays the tosses that are new.
    void catch_up(const Bets& bets);

    [[nodiscard]] bool is_complete() const { return open_.empty(); }

    // The same as both of these, but it stops at the first range that stands.
    [[nodiscard]] bool would_complete(const Bets& bets) const;

private:
    struct Range {
        Interval levels;
        double goal;  // the wealth that beats them
        Purses purses;
        std::size_t tosses = 0;
    };

    bool is_beaten(Range& range, const Bets& bets) const;

    double sign_;
    std::vector<Range> open_;
};

}  // namespace regress
