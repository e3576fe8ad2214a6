#include "stats/bets.hpp"

#include <algorithm>
#include <cmath>

#include "stats/log_ratio.hpp"

namespace regress {
namespace {

// One guess at the shift: a multiple of the aim, kept within a range of multiples of the noise.
struct Strategy {
    double weight;
    double aims;
    double least_noises;
    double most_noises;
};

constexpr std::array<Strategy, ShiftBet::strategies> shift_strategies{{
    {0.02, 0.15, 0.03, 0.3},
    {0.12, 0.45, 0.07, 1},
    {0.48, 0.8, 0.15, 3},
    {0.24, 1.8, 0.3, 6},
    {0.10, 4, 0.7, 12},
    {0.04, 10, 2, 24},
}};

// Discards what a double cannot hold for long. Throwing money away keeps a bet safe.
double bounded(double purse) {
    return purse < 1e-200 ? 0 : std::min(purse, 1e200);
}

// The likelihood ratio of a Cauchy shift, in units of the noise, held at its extremes beyond them:
// left to fade, it mistakes the direction of a change when the noise has two modes.
double payout(double excess, double shift) {
    const double reach_squared = 1 + shift * shift;
    const double reach = std::sqrt(reach_squared);
    const double clipped = std::clamp(excess, -reach, reach);
    return 1 + 2 * clipped * shift / (reach_squared + clipped * clipped);
}

}  // namespace

ShiftBet::ShiftBet(double aim) : aim_(aim) {
    std::ranges::transform(shift_strategies, purses_.begin(), &Strategy::weight);
}

void ShiftBet::add(double excess, double noise) {
    if (std::abs(excess) < log_ratio_epsilon) return;
    const double unit = std::max(noise, log_ratio_epsilon);
    wealth_ = 0;
    for (std::size_t i = 0; i < strategies; ++i) {
        const Strategy& strategy = shift_strategies.at(i);
        const double shift =
            std::clamp(strategy.aims * aim_ / unit, strategy.least_noises, strategy.most_noises);
        purses_.at(i) = bounded(purses_.at(i) * payout(excess / unit, shift));
        wealth_ += purses_.at(i);
    }
    peak_ = std::max(peak_, wealth_);
}

TailBet::TailBet(double least_far) : least_far_(least_far) {
    for (auto& purses : purses_) purses.fill(1.0 / (distances * stakes.size()));
}

void TailBet::add(double excess, double noise) {
    constexpr double least_noises_far = 3;
    ++pairs_;
    wealth_ = 0;
    double far = std::max(least_far_, least_noises_far * noise);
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

bool TailBet::gaining() const {
    // Asking for growth in every pair lets one stray outlier be outlived.
    constexpr double least_growth = 0.005;
    return std::log(wealth_) > least_growth * static_cast<double>(pairs_);
}

}  // namespace regress
