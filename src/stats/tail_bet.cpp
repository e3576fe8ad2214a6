#include "stats/tail_bet.hpp"

#include <algorithm>
#include <cmath>

namespace regress {
namespace {

// Discards what a double cannot hold for long. Throwing money away keeps a bet safe.
double bounded(double purse) {
    return purse < 1e-200 ? 0 : std::min(purse, 1e200);
}

}  // namespace

TailBet::TailBet(double threshold) : threshold_(threshold) {
    for (auto& purses : purses_) purses.fill(1.0 / (distances * stakes.size()));
}

void TailBet::add(double log_ratio, double noise) {
    constexpr double least_noises_far = 3;
    constexpr double largest_say = 0.4;
    const double excess = log_ratio - threshold_;
    ++pairs_;
    sum_ += std::clamp(excess, -largest_say, largest_say);
    wealth_ = 0;
    double far = std::max(2 * threshold_, least_noises_far * noise);
    for (auto& purses : purses_) {
        const double side = std::abs(excess) > far ? std::copysign(1.0, excess) : 0;
        for (std::size_t i = 0; i < stakes.size(); ++i) {
            purses.at(i) = bounded(purses.at(i) * (1 + stakes.at(i) * side));
            wealth_ += purses.at(i);
        }
        far *= 2;
    }
    peak_ = std::max(peak_, wealth_);
}

// On a noisy machine stalls show in the mean before the bet gains much.
bool TailBet::gaining() const {
    // Asking for growth in every pair lets one stray outlier be outlived.
    constexpr double least_growth = 0.005;
    return sum_ > 0 || std::log(wealth_) > least_growth * pairs_;
}

}  // namespace regress
