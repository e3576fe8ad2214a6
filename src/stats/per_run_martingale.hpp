#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "stats/one_sided_test.hpp"
#include "stats/pair.hpp"

namespace regress::stats {

// The martingale of --fast. It bets on each run's own log, against a kernel density forecast from the runs
// before it. An outlier then spoils one run and not a pair, and each run can be randomised on its own. The
// bets are fair only if B is A times a constant, so a change of spread counts as a change.
class PerRunMartingale final : public BettingMartingale {
public:
    // The stakes suit shifts around `expected_effect`. Any other shift is found too, only later.
    explicit PerRunMartingale(double expected_effect) : expected_effect_(expected_effect) {}

    // Adds one observation: a run, or two in the order in which they ran. `estimate` is the shift's, from
    // before.
    void add(std::span<const Run> runs, double estimate, double least_noise);

    [[nodiscard]] std::size_t observations() const override { return observations_.size(); }
    [[nodiscard]] Wealths initial_wealths(bool towards_zero) const override;
    void apply_bet(std::size_t observation, double sign, Interval null_shifts,
                   Wealths& wealths) const override;

    static constexpr std::size_t guesses = 8;

private:
    using Guesses = std::array<double, guesses>;

    struct Seen {
        double log;
        bool is_b;
        double outlyingness = 0;  // its distance from its side's quick runs
    };

    // One part of a forecast.
    struct Kernel {
        double log = 0;
        double share_of_b = 0;  // how much of the shift that holds
        double width = 0;
        double weight = 0;
        bool is_of_same_pair = false;  // the other order would have changed that run too
    };

    // All that the forecast needs was known before the coin was tossed.
    struct Observation {
        std::size_t first;
        std::size_t end;
        double estimate;
        double width;
        Kernel typical;
    };

    [[nodiscard]] std::span<const Seen> latest(std::size_t count) const;
    [[nodiscard]] double next_width() const;
    [[nodiscard]] Kernel typical_run(double width) const;
    [[nodiscard]] std::vector<Kernel> forecast(const Observation& observation, std::size_t run) const;
    [[nodiscard]] Guesses odds_of_other_order(const Observation& observation, const Guesses& shifts,
                                              Interval null_shifts) const;

    double expected_effect_;
    std::vector<Seen> runs_;
    std::vector<Observation> observations_;
};

}  // namespace regress::stats
