#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "results/row.hpp"
#include "stats/bets.hpp"
#include "stats/dither.hpp"
#include "stats/noise_scale.hpp"

namespace regress {

struct Criteria {
    double threshold = 0.02;  // the smallest change that matters
    double alpha = 0.01;      // the chance of a false alarm that this one test may take
    double margin = 0;        // a change must be shown to exceed this
    double aim = 0;           // the size of change expected, if not the threshold; affects speed only
};

// The sequential test for pairs run in random order. It may be asked after every pair:
// its error rate and its interval hold at whatever moment the caller stops.
class PairedTest {
public:
    PairedTest(const Criteria& criteria, std::uint64_t seed);

    // Values are zero or more.
    void add(double a, double b);

    // What the pairs so far show. Takes constant time.
    [[nodiscard]] Change change() const;

    // Whether more pairs would be wasted. A verdict can stand earlier, should the budget end.
    [[nodiscard]] bool settled() const;

    // The change with its ratio and interval. Takes time in proportion to the pairs.
    [[nodiscard]] Finding finding() const;

    [[nodiscard]] std::size_t pairs() const { return pairs_.size(); }

    // The pairs in which a quiet benchmark settles, whatever its verdict.
    static std::size_t pairs_to_settle(double alpha);

private:
    struct Pair {
        double log_ratio;
        double noise;
    };

    // The bets on a change one way. For downwards, all log ratios are negated.
    struct Direction {
        Direction(double threshold_level, double margin_level, double aim);
        void add(double log_ratio, double noise);

        double threshold;
        double margin;
        ShiftBet past_margin;
        ShiftBet past_threshold;
        ShiftBet short_of_threshold;
        TailBet stalls;
    };

    void bet_on(double log_ratio);
    void shake_early_ties();
    [[nodiscard]] bool typical_run_moved(const Direction& direction) const;
    [[nodiscard]] bool some_runs_moved(const Direction& direction) const;
    [[nodiscard]] bool stayed_within(const Direction& direction) const;
    [[nodiscard]] ShiftBet replay(double sign, double level) const;
    [[nodiscard]] double estimate() const;
    [[nodiscard]] std::optional<double> bound(double sign) const;

    Criteria criteria_;
    double aim_;
    double bound_goal_;  // the wealth that rules out a level
    double shift_goal_;
    double tail_goal_;
    Dither dither_;
    NoiseScale noise_;
    Direction up_;
    Direction down_;
    std::vector<Pair> pairs_;
    double least_noise_ = 0;
    std::map<std::size_t, double> unshaken_ties_;  // the reading of each, by its place among the pairs
};

}  // namespace regress
