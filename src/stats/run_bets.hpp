#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "stats/exclusion.hpp"
#include "stats/pair.hpp"

namespace regress {

// Bets on each run's own log, which a mixture of kernels at the runs before it forecasts. An outlier then
// spoils one run and not a pair, and a coin can be tossed for every run. They are fair only if B is A times a
// constant: to them a change of spread is a change too.
class RunBets final : public Bets {
public:
    // The stakes suit shifts around `aim`; any shift wins in the end.
    explicit RunBets(double aim) : aim_(aim) {}

    // What one coin decided: a run, or two in the order in which they ran. `estimate` was the shift's before.
    void add(std::span<const Run> runs, double estimate, double least_noise);

    [[nodiscard]] std::size_t tosses() const override { return tosses_.size(); }
    [[nodiscard]] Purses first_purses(bool towards_zero) const override;
    void pay(std::size_t toss, double sign, Interval levels, Purses& purses) const override;

    static constexpr std::size_t guesses = 8;

private:
    using Guesses = std::array<double, guesses>;

    struct Seen {
        double log;
        bool is_b;
        double oddness = 0;  // its distance from its side's quick runs
    };

    // One part of a forecast.
    struct Kernel {
        double log = 0;
        double share_of_b = 0;  // how much of the shift that holds
        double width = 0;
        double weight = 0;
        bool is_mate =
            false;  // the earlier run of the same toss, which the other face would have changed too
    };

    // All that the forecast needs was known before the toss.
    struct Toss {
        std::size_t first;
        std::size_t end;
        double estimate;
        double width;
        Kernel typical;
    };

    [[nodiscard]] std::span<const Seen> latest(std::size_t count) const;
    [[nodiscard]] double next_width() const;
    [[nodiscard]] Kernel typical_run(double width) const;
    [[nodiscard]] std::vector<Kernel> forecast(const Toss& toss, std::size_t run) const;
    [[nodiscard]] Guesses odds_of_other_face(const Toss& toss, const Guesses& shifts, Interval levels) const;

    double aim_;
    std::vector<Seen> runs_;
    std::vector<Toss> tosses_;
};

}  // namespace regress
