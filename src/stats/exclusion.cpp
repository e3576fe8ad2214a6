#include "stats/exclusion.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace regress {

// The levels near the edge are the last to fall, so there the ranges are narrow.
Exclusion::Exclusion(const Bets& bets, const Terms& terms, double edge) : sign_(terms.sign) {
    constexpr double endless = -std::numeric_limits<double>::infinity();
    constexpr double least_aim = 0.002;
    double width = std::max(terms.aim, least_aim) / 5;
    for (double high = edge; high > endless;) {
        double low = width < std::max(0.25, 4 * terms.aim) ? high - width : endless;
        width *= 1.5;
        for (const double cut : {terms.band.low, 0.0, terms.band.high})
            low = high > cut ? std::max(low, cut) : low;
        const bool is_below = high <= terms.band.low;
        const double further_up = high <= terms.band.high ? terms.alphas.inside : terms.alphas.above;
        open_.push_back(
            {{low, high}, 1 / (is_below ? terms.alphas.below : further_up), bets.first_purses(is_below)});
        high = low;
    }
}

void Exclusion::catch_up(const Bets& bets) {
    for (auto range = open_.begin(); range != open_.end();)
        range = is_beaten(*range, bets) ? open_.erase(range) : range + 1;
}

bool Exclusion::would_complete(const Bets& bets) const {
    return std::ranges::all_of(open_, [&](Range range) { return is_beaten(range, bets); });
}

bool Exclusion::is_beaten(Range& range, const Bets& bets) const {
    while (range.tosses < bets.tosses()) {
        bets.pay(range.tosses++, sign_, range.levels, range.purses);
        // Tiny numbers are slow to work with, and throwing money away keeps a bet safe.
        for (double& purse : range.purses) purse = purse < 1e-200 ? 0 : purse;
        if (std::reduce(range.purses.begin(), range.purses.end()) >= range.goal) return true;
    }
    return false;
}

}  // namespace regress
