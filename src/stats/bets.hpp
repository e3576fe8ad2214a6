// Tests as bets. A coin orders each pair, so whatever the noise, the pair's log ratio is as likely to fall
// above the true shift as below it, by any given distance. A bet that pays 1 + f(distance), for an odd f
// between -1 and 1, is therefore fair, and by Ville's inequality its wealth ever reaches 1/alpha with
// chance at most alpha. Stakes may depend on earlier pairs, and a weighted sum of fair bets is fair.
// Each f here also never decreases, so a bet against one shift is at least as safe against any lower one.
#pragma once

#include <array>
#include <cstddef>

namespace regress {

// Bets that the typical pair lies above some level.
class ShiftBet {
public:
    static constexpr std::size_t strategies = 6;

    // The stakes suit shifts around `aim`; any shift wins in the end.
    explicit ShiftBet(double aim);

    // `excess` is the pair's log ratio less the level; `noise` was known before the pair was.
    void add(double excess, double noise);

    [[nodiscard]] double wealth() const { return wealth_; }
    [[nodiscard]] double peak() const { return peak_; }

private:
    double aim_;
    std::array<double, strategies> purses_{};
    double wealth_ = 1;
    double peak_ = 1;
};

// Bets that pairs far above some level outnumber those far below it: that one side stalls more often.
class TailBet {
public:
    // No excess smaller than `least_far` counts as far.
    explicit TailBet(double least_far);

    void add(double excess, double noise);

    [[nodiscard]] double peak() const { return peak_; }

    // Whether the wealth grows fast enough to be worth waiting for.
    [[nodiscard]] bool gaining() const;

private:
    static constexpr std::size_t distances = 4;
    static constexpr std::array stakes{0.35, 0.8};

    double least_far_;
    std::array<std::array<double, stakes.size()>, distances> purses_{};
    double wealth_ = 1;
    double peak_ = 1;
    std::size_t pairs_ = 0;
};

}  // namespace regress
