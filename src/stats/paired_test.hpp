#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "results/row.hpp"
#include "stats/dither.hpp"
#include "stats/one_sided_test.hpp"
#include "stats/pair.hpp"
#include "stats/paired_martingale.hpp"
#include "stats/per_run_martingale.hpp"
#include "stats/tail_test.hpp"

namespace regress::stats {

struct TestParams {
    double threshold = 0.02;     // the smallest change that matters
    double alpha = 0.01;         // the chance of a false alarm that this one test may take
    double margin = 0;           // a change must be shown to exceed this
    double expected_effect = 0;  // the size of change expected, if not the threshold; affects speed only
    Change worse = Change::up;   // this way is found a little sooner than the other
    bool fast = false;           // assume that B is A times a constant
    double precision = 0;        // if any, it goes on until the interval is this narrow on either side
    bool narrows_large_changes = false;  // by a few more pairs, until the interval says something of the size
    bool doubts_improvements = false;    // until B has had the chance to stall
};

// The anytime-valid test for runs that a coin has ordered. It may be asked after every observation: its error
// rate and its confidence sequence hold at whatever moment the caller stops.
class PairedTest {
public:
    // At any true shift, one of the two one-sided tests gets this share of alpha, and the other the
    // remainder.
    static constexpr double larger_share = 0.8;
    static constexpr double tail_share = 0.08;  // of alpha, for the tests for stalls

    PairedTest(const TestParams& params, std::uint64_t seed);

    void add(const Pair& pair);

    // For a fast test only: one run, whose side a coin of its own has chosen.
    void add(const Run& run);

    // Whether such a run would now tell more for its cost than a pair.
    [[nodiscard]] bool prefers_lone_runs() const;

    // What the runs so far show. Takes constant time.
    [[nodiscard]] Change change() const;

    // Whether more runs would be wasted. Should the budget end earlier, a change stands and its absence does
    // not.
    [[nodiscard]] bool settled() const;

    // The change with its ratio and interval. Takes time in proportion to the runs.
    [[nodiscard]] TestResult result() const;

    // The largest slowdown that the runs do not rule out at this level, as a share. Absent if they rule out
    // none.
    [[nodiscard]] std::optional<double> largest_harm(double alpha) const;

    [[nodiscard]] const TestParams& params() const { return params_; }
    [[nodiscard]] std::size_t runs() const { return runs_; }
    // About how many more it takes to settle. As often too many as too few.
    [[nodiscard]] std::size_t runs_to_go() const;

    // The pairs in which a quiet benchmark settles, whatever its verdict.
    static std::size_t pairs_to_settle(double alpha);

private:
    // The runs that one toss of the coin decided.
    struct Observation {
        std::vector<Run> runs;  // in the order in which they ran
        Order order = Order::unknown;
    };

    // The tests for and against a change in one direction. For downwards, its shifts are negated.
    struct Direction {
        double sign;
        double threshold;
        double margin;
        OneSidedTest past_margin;
        OneSidedTest short_of_threshold;
        TailTest tail;
        double influence_at_threshold = 0;  // positive if the estimate lies past it
    };

    [[nodiscard]] const BettingMartingale& martingale() const;
    [[nodiscard]] OneSidedTest::Setup setup(double sign, double share_inside = 1) const;
    void start();
    void check_size();
    [[nodiscard]] bool has_useful_interval(const Direction& moved) const;
    void check_precision();
    void check_stalls();
    [[nodiscard]] bool has_verdict() const;
    [[nodiscard]] const Direction& direction_of(Change change) const {
        return directions_.at(change == Change::up ? 0 : 1);
    }
    [[nodiscard]] Change better() const { return params_.worse == Change::up ? Change::down : Change::up; }
    void take(const Observation& observation);
    void observe(Observation observation);
    void observe(double log_ratio, Order order);
    [[nodiscard]] static bool typical_run_moved(const Direction& direction);
    [[nodiscard]] bool some_runs_moved(const Direction& direction) const;
    [[nodiscard]] bool seems_better() const;
    [[nodiscard]] static bool stayed_within(const Direction& direction);
    [[nodiscard]] std::optional<double> bound(double sign, double estimate) const;

    TestParams params_;
    double expected_effect_;
    Random random_;
    Dither dither_;
    PairedMartingale paired_;
    PerRunMartingale per_run_;
    std::vector<Direction> directions_;  // up, then down
    std::vector<double> harms_;          // the log ratios, above zero for the worse
    double typical_harm_ = 0;            // their median, as it was lately
    bool awaits_stalls_ = false;         // before it calls B better
    std::size_t runs_ = 0;
    std::array<std::optional<double>, 2> latest_;  // A's and B's values, dithered
    double estimate_ = 0;                          // as it was lately, for the per-run martingale
    std::size_t estimated_at_ = 0;
    double least_noise_ = 0;
    std::size_t observations_since_change_ = 0;
    bool is_sized_ = false;
    bool is_precise_ = false;
    std::size_t precision_checked_at_ = 0;
    std::vector<Observation> undithered_;  // the first ones, until the clock shows a tick
    bool has_ties_ = false;                // among those
};

// The one loop that feeds a sequential test: until it has settled, the source has ended, or it has had `most`
// more observations. Gives their number.
template <typename Test, typename Source>
std::size_t run_until(Test& test, Source&& next, std::size_t most = std::numeric_limits<std::size_t>::max()) {
    std::size_t count = 0;
    for (; count < most && !test.settled(); ++count) {
        const auto observation = next();
        if (!observation) break;
        test.add(*observation);
    }
    return count;
}

}  // namespace regress::stats
