#include "stats/pair_bets.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "stats/log_ratio.hpp"

namespace regress {
namespace {

// One guess at the shift: a multiple of the aim, kept within a range of multiples of the noise.
struct Strategy {
    double weight;
    double weight_towards_zero;
    double aims;
    double least_noises;
    double most_noises;
    double trust_in_outliers;
};

constexpr std::array<Strategy, 6> strategies{{
    {0.015, 0.01, 0.15, 0.03, 0.3, 0.5},
    {0.03, 0.06, 0.7, 0.07, 1, 0.5},
    {0.04, 0.29, 1.2, 0.15, 4, 0.1},
    {0.7, 0.35, 2.5, 0.3, 8, 0.1},
    {0.1, 0.26, 5, 0.7, 12, 0.3},
    {0.115, 0.03, 6, 3, 24, 1},
}};

// From the likelihood ratio of a Cauchy shift, in units of the noise, and held at its extremes beyond them.
// It is odd in the excess, and never falls.
double gain(double excess, double shift) {
    const double reach_squared = 1 + shift * shift;
    if (excess * excess > reach_squared) return std::copysign(shift / std::sqrt(reach_squared), excess);
    return 2 * excess * shift / (reach_squared + excess * excess);
}

}  // namespace

double PairBets::add(double log_ratio, Order order, double least_noise) {
    const double noise = std::max({noise_.lately(), least_noise, log_ratio_epsilon});
    // Stakes follow the noise only half way, since in a burst many runs are as quiet as ever.
    const double unit = std::max(std::min((aim_ + noise) / 2, 2 * noise), least_noise);
    // The centre of the first few pairs says little.
    const double doubt = 2 / (static_cast<double>(tosses_.size()) + 0.01);
    const double corrected = handicap_.corrected(log_ratio, order);
    tosses_.push_back({corrected, unit, noise_.centre(), (3.5 * noise + aim_) * (1 + doubt)});
    noise_.add(corrected);
    handicap_.add(log_ratio - noise_.centre(), order);
    return corrected;
}

Purses PairBets::first_purses(bool towards_zero) const {
    Purses purses(strategies.size());
    std::ranges::transform(strategies, purses.begin(),
                           towards_zero ? &Strategy::weight_towards_zero : &Strategy::weight);
    return purses;
}

void PairBets::pay(std::size_t toss, double sign, Interval levels, Purses& purses) const {
    const Toss& seen = tosses_[toss];
    const double value = sign * seen.log_ratio;
    const double centre = sign * seen.centre;
    // Within a range, the highest level wins least and loses most.
    const double excess = value - levels.high;
    if (std::abs(excess) < log_ratio_epsilon) return;
    // Less is staked on an outlier, but to be fair only if its mirror image about the level is one too.
    // For a win, not asking errs on the safe side.
    double distance = std::abs(value - centre);
    if (excess < 0)
        distance = std::min(
            distance,
            std::abs(value + centre - 2 * std::clamp((value + centre) / 2, levels.low, levels.high)));
    const double typicality = 1 / (1 + std::pow(distance / seen.reach, 2));

    for (std::size_t i = 0; i < strategies.size(); ++i) {
        const Strategy& strategy = strategies.at(i);
        const double shift =
            std::clamp(strategy.aims * aim_ / seen.unit, strategy.least_noises, strategy.most_noises);
        const double trust = typicality + (1 - typicality) * strategy.trust_in_outliers;
        purses[i] *= 1 + trust * gain(excess / seen.unit, shift);
    }
}

double PairBets::pull(std::size_t toss, double level) const {
    const Toss& seen = tosses_[toss];
    return std::clamp((seen.log_ratio - level) / seen.unit, -1.0, 1.0) / std::max(seen.unit, aim_ / 2);
}

double PairBets::estimate() const {
    const auto [lowest, highest] = std::ranges::minmax(tosses_, {}, &Toss::log_ratio);
    Interval range{lowest.log_ratio, highest.log_ratio};
    while (range.high - range.low > log_ratio_epsilon) {
        const double middle = (range.low + range.high) / 2;
        double sum = 0;
        for (std::size_t toss = 0; toss < tosses_.size(); ++toss) sum += pull(toss, middle);
        (sum > 0 ? range.low : range.high) = middle;
    }
    return range.low;
}

}  // namespace regress
