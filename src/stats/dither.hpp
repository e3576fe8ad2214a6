#pragma once

#include <cstdint>
#include <vector>

#include "stats/random.hpp"

namespace regress {

// Turns pairs of readings into log ratios. A coarse clock makes most pairs tie, which would hide a change
// smaller than its tick, so readings that move in ticks are each shaken by up to half of one.
// Exact counts never move, and are left alone.
class Dither {
public:
    explicit Dither(std::uint64_t seed) : random_(seed) {}

    double log_ratio_of(double a, double b);

    // The two halves of that. A reading is shaken before it is noted, so that identical sides stay alike.
    double shaken(double value);
    void note(double value, bool is_b) { (is_b ? b_ : a_).add(value); }

    // What the next pair will be shaken by: zero until the readings have shown a tick.
    [[nodiscard]] double tick() const;

private:
    // The distinct values that one side has given, and the smallest gap between them.
    struct Levels {
        std::vector<double> seen;
        double gap = 0;
        bool repeated = false;

        void add(double value);
    };

    Random random_;
    Levels a_;
    Levels b_;
};

}  // namespace regress
