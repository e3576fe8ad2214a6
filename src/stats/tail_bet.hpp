#pragma once

#include <array>
#include <cstddef>

namespace regress {

// Bets that pairs far above some level outnumber those far below it: that one side stalls more often.
// Its stake never falls with the distance, so it is at least as safe against any lower level.
class TailBet {
public:
    // The level is the threshold, so that a small shift of every run is not taken for stalls.
    explicit TailBet(double threshold);

    // `noise` was known before the pair was.
    void add(double log_ratio, double noise);

    [[nodiscard]] double peak() const { return peak_; }

    // Whether stalls seem common enough to be worth waiting for.
    [[nodiscard]] bool gaining() const;

private:
    static constexpr std::size_t distances = 4;
    static constexpr std::array stakes{0.35, 0.8};

    double threshold_;
    std::array<std::array<double, stakes.size()>, distances> purses_{};
    double wealth_ = 1;
    double peak_ = 1;
    double pairs_ = 0;
    double sum_ = 0;  // of the excesses over the threshold
};

}  // namespace regress
