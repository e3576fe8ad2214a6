#pragma once

#include <cstdint>
#include <vector>

#include "stats/random.hpp"

namespace regress::stats {

// Turns pairs of values into log ratios. A coarse clock makes most pairs tie, which would hide a change
// smaller than its tick. So values that move in ticks are dithered: each gets uniform noise of up to half a
// tick. Exact counts never move, and are left alone.
class Dither {
public:
    explicit Dither(std::uint64_t seed) : random_(seed) {}

    double log_ratio_of(double a, double b);

    // The two steps of that. A value is dithered before it is noted, so that identical sides are treated
    // alike.
    double dithered(double value);
    void note(double value, bool is_b) { (is_b ? b_ : a_).add(value); }

    // The width of the next pair's dither. Zero until the values have shown a tick.
    [[nodiscard]] double tick() const;

private:
    // The distinct values that one side has given, and the smallest gap between them.
    struct DistinctValues {
        std::vector<double> seen;
        double gap = 0;
        bool repeated = false;

        void add(double value);
    };

    Random random_;
    DistinctValues a_;
    DistinctValues b_;
};

}  // namespace regress::stats
