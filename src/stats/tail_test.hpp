#pragma once

#include <array>
#include <cstddef>

namespace regress::stats {

// A sign test by betting, on outliers only: do pairs far above the null shift outnumber those far below it?
// That is, does one side stall more often? Its stake never falls with the distance, so it is valid for any
// lower shift too.
class TailTest {
public:
    // The null shift is the threshold, so that a small shift of every run is not taken for stalls.
    explicit TailTest(double threshold);

    // `noise` and `lead` were known before the pair was. `lead` is by how much the typical pair lies below
    // zero: such pairs are no outliers, and must not count against the stalls.
    void add(double log_ratio, double noise, double lead = 0);

    [[nodiscard]] double peak() const { return peak_; }

    // Whether stalls seem common enough to be worth waiting for. On a noisy machine they show in the mean
    // before
    // the bet has gained much.
    [[nodiscard]] bool gaining() const { return sum_ > 0 || has_gained(); }
    [[nodiscard]] bool has_gained() const;

private:
    static constexpr std::size_t distances = 4;
    static constexpr std::array stakes{0.35, 0.8};

    double threshold_;
    std::array<std::array<double, stakes.size()>, distances> wealths_{};
    double wealth_ = 1;
    double peak_ = 1;
    double pairs_ = 0;
    double sum_ = 0;  // of the excesses over the threshold
};

}  // namespace regress::stats
