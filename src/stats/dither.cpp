#include "stats/dither.hpp"

#include <algorithm>
#include <cmath>

#include "stats/log_ratio.hpp"

namespace regress::stats {

void Dither::DistinctValues::add(double value) {
    constexpr std::size_t enough_to_know_the_tick = 64;
    if (std::ranges::find(seen, value) != seen.end()) {
        repeated = true;
    } else if (seen.size() < enough_to_know_the_tick) {
        for (const double other : seen) {
            const double distance = std::abs(value - other);
            // No tick is longer than a reading above zero, so such a leap is a stall among exact values.
            const double smaller = std::min(value, other);
            if (smaller > 0 && distance > 1.5 * smaller) continue;
            if (gap == 0 || distance < gap) gap = distance;
        }
        seen.push_back(value);
    }
}

double Dither::dithered(double value) {
    // Zero stays zero, and nothing else may reach it.
    return value + std::min(tick(), value) * (random_.uniform() - 0.5);
}

double Dither::tick() const {
    const bool both_moved = a_.gap > 0 && b_.gap > 0;
    const double gap = both_moved ? std::min(a_.gap, b_.gap) : std::max(a_.gap, b_.gap);
    return a_.repeated && b_.repeated ? gap : 0;
}

double Dither::log_ratio_of(double a, double b) {
    const double dithered_a = dithered(a);
    const double dithered_b = dithered(b);
    a_.add(a);
    b_.add(b);
    return log_ratio(dithered_a, dithered_b);
}

}  // namespace regress::stats
