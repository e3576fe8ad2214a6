#include "stats/paired_martingale.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "stats/log_ratio.hpp"
#include "stats/summary.hpp"
#include "util/ranges.hpp"

namespace regress::stats {
namespace {

// A strategy bets on one size of shift: a multiple of the expected effect, kept within a range of multiples
// of the noise.
struct Strategy {
    double weight;
    double weight_towards_zero;
    double effects;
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

double PairedMartingale::add(double log_ratio, Order order, double least_noise) {
    const double noise = std::max({noise_.lately(), least_noise, log_ratio_epsilon});
    // Stakes follow the noise only half way, since in a burst many runs are as quiet as ever.
    const double unit = std::max(std::min((expected_effect_ + noise) / 2, 2 * noise), least_noise);
    // The centre of the first few pairs says little.
    const double doubt = 2 / (static_cast<double>(observations_.size()) + 0.01);
    const double corrected = order_effect_.corrected(log_ratio, order);
    observations_.push_back(
        {corrected, unit, noise_.centre(), (3.5 * noise + expected_effect_) * (1 + doubt)});
    noise_.add(corrected);
    order_effect_.add(log_ratio - noise_.centre(), order);
    return corrected;
}

Wealths PairedMartingale::initial_wealths(bool towards_zero) const {
    return transformed(strategies, towards_zero ? &Strategy::weight_towards_zero : &Strategy::weight);
}

void PairedMartingale::apply_bet(std::size_t observation, double sign, Interval null_shifts,
                                 Wealths& wealths) const {
    const Observation& seen = observations_[observation];
    const double value = sign * seen.log_ratio;
    const double centre = sign * seen.centre;
    // Within a range, the highest null shift wins least and loses most.
    const double excess = value - null_shifts.high;
    if (std::abs(excess) < log_ratio_epsilon) return;
    // Less is staked on an outlier. To keep the bet fair, a loss is reduced only if the observation's mirror
    // image about the null shift is an outlier too. Reducing a win without that check is conservative.
    double distance = std::abs(value - centre);
    if (excess < 0)
        distance = std::min(
            distance, std::abs(value + centre -
                               2 * std::clamp((value + centre) / 2, null_shifts.low, null_shifts.high)));
    const double typicality = 1 / (1 + std::pow(distance / seen.reach, 2));

    for (std::size_t i = 0; i < strategies.size(); ++i) {
        const Strategy& strategy = strategies.at(i);
        const double shift = std::clamp(strategy.effects * expected_effect_ / seen.unit,
                                        strategy.least_noises, strategy.most_noises);
        const double trust = typicality + (1 - typicality) * strategy.trust_in_outliers;
        wealths[i] *= 1 + trust * gain(excess / seen.unit, shift);
    }
}

double PairedMartingale::influence(std::size_t observation, double null_shift) const {
    const Observation& seen = observations_[observation];
    return std::clamp((seen.log_ratio - null_shift) / seen.unit, -1.0, 1.0) /
           std::max(seen.unit, expected_effect_ / 2);
}

double PairedMartingale::estimate() const {
    const auto [lowest, highest] = std::ranges::minmax(observations_, {}, &Observation::log_ratio);
    Interval range{lowest.log_ratio, highest.log_ratio};
    while (range.high - range.low > log_ratio_epsilon) {
        const double middle = (range.low + range.high) / 2;
        double sum = 0;
        for (std::size_t observation = 0; observation < observations_.size(); ++observation)
            sum += influence(observation, middle);
        (sum > 0 ? range.low : range.high) = middle;
    }
    return range.low;
}

double PairedMartingale::overall_spread() const {
    return median_distance(transformed(observations_, &Observation::log_ratio), estimate());
}

}  // namespace regress::stats
