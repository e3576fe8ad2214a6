#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "results/row.hpp"
#include "stats/dither.hpp"
#include "stats/exclusion.hpp"
#include "stats/pair.hpp"
#include "stats/pair_bets.hpp"
#include "stats/run_bets.hpp"
#include "stats/tail_bet.hpp"

namespace regress {

struct Criteria {
    double threshold = 0.02;    // the smallest change that matters
    double alpha = 0.01;        // the chance of a false alarm that this one test may take
    double margin = 0;          // a change must be shown to exceed this
    double aim = 0;             // the size of change expected, if not the threshold; affects speed only
    Change worse = Change::up;  // this way is found a little sooner than the other
    bool fast = false;          // assume that B is A times a constant
};

// The sequential test for runs that a coin has ordered. It may be asked after every toss:
// its error rate and its interval hold at whatever moment the caller stops.
class PairedTest {
public:
    // At any true shift, the bets one way take at most this share of alpha, and those the other way the rest.
    static constexpr double larger_share = 0.8;

    PairedTest(const Criteria& criteria, std::uint64_t seed);

    void add(const Pair& pair);

    // For a fast test only: one run, whose side a coin of its own has chosen.
    void add(const Run& run);

    // Whether such a run would now tell more for its cost than a pair.
    [[nodiscard]] bool prefers_lone_runs() const;

    // What the runs so far show. Takes constant time.
    [[nodiscard]] Change change() const;

    // Whether more runs would be wasted. A verdict can stand earlier, should the budget end.
    [[nodiscard]] bool settled() const;

    // The change with its ratio and interval. Takes time in proportion to the runs.
    [[nodiscard]] Finding finding() const;

    [[nodiscard]] std::size_t runs() const { return runs_; }

    // The pairs in which a quiet benchmark settles, whatever its verdict.
    static std::size_t pairs_to_settle(double alpha);

private:
    // What one coin decided.
    struct Toss {
        std::vector<Run> runs;  // in the order in which they ran
        Order order = Order::unknown;
    };

    // The case for and against a change one way. Its levels are negated for downwards.
    struct Direction {
        double sign;
        double threshold;
        double margin;
        Exclusion past_margin;
        Exclusion short_of_threshold;
        TailBet stalls;
        double pull_at_threshold = 0;  // positive if the estimate lies past it
    };

    [[nodiscard]] const Bets& bets() const;
    [[nodiscard]] Exclusion::Terms terms(double sign, double share_inside = 1) const;
    void start();
    void check_size();
    void take(const Toss& toss);
    void bet_on(Toss toss);
    void bet_on(double log_ratio, Order order);
    [[nodiscard]] static bool typical_run_moved(const Direction& direction);
    [[nodiscard]] bool some_runs_moved(const Direction& direction) const;
    [[nodiscard]] static bool stayed_within(const Direction& direction);
    [[nodiscard]] std::optional<double> bound(double sign, double estimate) const;

    Criteria criteria_;
    double aim_;
    Random random_;
    Dither dither_;
    PairBets pair_bets_;
    RunBets run_bets_;
    std::vector<Direction> directions_;  // up, then down
    std::size_t runs_ = 0;
    std::array<std::optional<double>, 2> latest_;  // A's and B's values, shaken
    double estimate_ = 0;                          // as it was lately, for the fast bets
    std::size_t estimated_at_ = 0;
    double least_noise_ = 0;
    std::size_t tosses_since_change_ = 0;
    bool is_sized_ = false;
    std::vector<Toss> unshaken_;  // the first tosses, until the clock shows a tick
    bool has_ties_ = false;       // among those
};

}  // namespace regress
