#include "stats/one_sided_test.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace regress::stats {

// The shifts near the edge are the last to be rejected, so there the ranges are narrow.
OneSidedTest::OneSidedTest(const BettingMartingale& martingale, const Setup& setup, double edge)
    : sign_(setup.sign) {
    constexpr double endless = -std::numeric_limits<double>::infinity();
    constexpr double least_effect = 0.002;
    double width = std::max(setup.expected_effect, least_effect) / 5;
    for (double high = edge; high > endless;) {
        double low = width < std::max(0.25, 4 * setup.expected_effect) ? high - width : endless;
        width *= 1.5;
        for (const double cut : {setup.band.low, 0.0, setup.band.high})
            low = high > cut ? std::max(low, cut) : low;
        const bool is_below = high <= setup.band.low;
        const double further_up = high <= setup.band.high ? setup.alphas.inside : setup.alphas.above;
        open_.push_back({{low, high},
                         1 / (is_below ? setup.alphas.below : further_up),
                         martingale.initial_wealths(is_below)});
        high = low;
    }
}

void OneSidedTest::update(const BettingMartingale& martingale) {
    for (auto range = open_.begin(); range != open_.end();)
        range = is_rejected(*range, martingale) ? open_.erase(range) : range + 1;
}

bool OneSidedTest::would_reject(const BettingMartingale& martingale) const {
    return std::ranges::all_of(open_, [&](Range range) { return is_rejected(range, martingale); });
}

bool OneSidedTest::is_rejected(Range& range, const BettingMartingale& martingale) const {
    while (range.observations < martingale.observations()) {
        martingale.apply_bet(range.observations++, sign_, range.null_shifts, range.wealths);
        // Subnormal numbers are slow, and rounding a wealth down keeps it a supermartingale.
        for (double& wealth : range.wealths) wealth = wealth < 1e-200 ? 0 : wealth;
        if (std::reduce(range.wealths.begin(), range.wealths.end()) >= range.goal) return true;
    }
    return false;
}

}  // namespace regress::stats
