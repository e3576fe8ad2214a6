#include "stats/tail_test.hpp"

#include <algorithm>
#include <cmath>

namespace regress::stats {
namespace {

// Keeps a wealth within what a double can hold. Rounding it down keeps it a supermartingale.
double bounded(double wealth) {
    return wealth < 1e-200 ? 0 : std::min(wealth, 1e200);
}

}  // namespace

TailTest::TailTest(double threshold) : threshold_(threshold) {
    for (auto& wealths : wealths_) wealths.fill(1.0 / (distances * stakes.size()));
}

void TailTest::add(double log_ratio, double noise, double lead) {
    constexpr double least_noises_far = 3;
    constexpr double largest_say = 0.4;
    const double excess = log_ratio - threshold_;
    ++pairs_;
    sum_ += std::clamp(excess, -largest_say, largest_say);
    wealth_ = 0;
    double far = std::max(2 * threshold_, least_noises_far * noise);
    for (auto& wealths : wealths_) {
        const double side = std::abs(excess) > lead + far ? std::copysign(1.0, excess) : 0;
        for (std::size_t i = 0; i < stakes.size(); ++i) {
            wealths.at(i) = bounded(wealths.at(i) * (1 + stakes.at(i) * side));
            wealth_ += wealths.at(i);
        }
        far *= 2;
    }
    peak_ = std::max(peak_, wealth_);
}

bool TailTest::has_gained() const {
    // The wealth must grow with the pairs, so that one stray outlier does not hold a verdict up for ever.
    constexpr double least_growth = 0.005;
    return std::log(wealth_) > least_growth * pairs_;
}

}  // namespace regress::stats
