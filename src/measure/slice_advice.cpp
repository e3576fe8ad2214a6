#include "measure/slice_advice.hpp"

#include <cmath>

#include "results/metrics.hpp"
#include "stats/log_ratio.hpp"
#include "stats/summary.hpp"

namespace regress::measure {

void SliceAdvice::add(Sides sides, const Values& a, const Values& b) {
    constexpr double least_seconds_a_run = 0.1;
    constexpr double least_cpu_share = 0.8;
    constexpr std::size_t least_pairs = 6;  // a search has fewer of most sides
    constexpr double plain_change = 0.1;
    const auto computes = [](const Values& values) {
        return values.contains(metrics::cpu) && values.at(metrics::wall) >= least_seconds_a_run &&
               values.at(metrics::cpu) >= least_cpu_share * values.at(metrics::wall);
    };
    if (!computes(a) || !computes(b)) return;
    Pairs& pairs = pairs_[sides];
    pairs.log_ratios.push_back(stats::log_ratio(a.at(metrics::wall), b.at(metrics::wall)));
    pairs.seconds += a.at(metrics::wall) + b.at(metrics::wall);
    const bool is_in_doubt =
        pairs.log_ratios.size() >= least_pairs && std::abs(stats::median(pairs.log_ratios)) < plain_change;
    seconds_in_doubt_ -= std::exchange(pairs.seconds_in_doubt, is_in_doubt ? pairs.seconds : 0);
    seconds_in_doubt_ += pairs.seconds_in_doubt;
}

bool SliceAdvice::is_due(double seconds) const {
    constexpr double a_while = 30;
    constexpr double most_of_it = 2.0 / 3;
    return seconds > a_while && seconds_in_doubt_ > most_of_it * seconds;
}

}  // namespace regress::measure
