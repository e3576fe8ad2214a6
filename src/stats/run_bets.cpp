#include "stats/run_bets.hpp"

#include <algorithm>
#include <cmath>

#include "stats/log_ratio.hpp"
#include "stats/summary.hpp"

namespace regress {
namespace {

constexpr std::size_t remembered_runs = 20;

struct Guess {
    double weight;
    double weight_towards_zero;
    double aims;
};

// The last one follows the estimate.
constexpr std::array<Guess, RunBets::guesses> shift_guesses{{
    {0, 0.02, -0.5},
    {0, 0.64, 0},
    {0.015, 0.05, 0.5},
    {0.06, 0.03, 1.4},
    {0.38, 0.08, 2.5},
    {0.42, 0.08, 3.5},
    {0.065, 0.05, 9},
    {0.06, 0.05, 0},
}};

// A narrow core over a heavy tail.
double density(double widths) {
    const double squared = widths * widths;
    const double core = (1 + squared) * (1 + squared);
    const double tail = 1 + squared / 20;
    return (tail + 0.008 * core) / (tail * core);
}

}  // namespace

std::span<const RunBets::Seen> RunBets::latest(std::size_t count) const {
    return std::span(runs_).last(std::min(runs_.size(), count));
}

// From the distances between nearby runs of the same side, which no shift changes.
double RunBets::next_width() const {
    constexpr std::size_t nearby = 6;
    constexpr double guess_counts_as = 20;
    const std::span recent = latest(remembered_runs);
    std::vector<double> distances;
    for (std::size_t i = 0; i < recent.size(); ++i) {
        for (std::size_t j = i - std::min(i, nearby); j < i; ++j) {
            if (recent[i].is_b == recent[j].is_b)
                distances.push_back(std::abs(recent[i].log - recent[j].log));
        }
    }
    const double doubt = guess_counts_as / (guess_counts_as + static_cast<double>(distances.size()));
    return std::lerp(distances.empty() ? 0 : 0.85 * quantile(distances, 0.3), 1.65 * aim_, doubt);
}

// The mean of the latest runs that were no outliers.
RunBets::Kernel RunBets::typical_run(double width) const {
    Kernel typical{.width = 1.5 * width, .weight = runs_.empty() ? 0.0 : 7.0};
    double total = 0;
    for (const Seen& run : latest(remembered_runs)) {
        const double weight = std::pow(1 + std::pow(run.oddness / (2 * width), 2), -2);
        total = 0.8 * total + weight;
        typical.log = std::lerp(typical.log, run.log, weight / total);
        typical.share_of_b = std::lerp(typical.share_of_b, run.is_b ? 1.0 : 0.0, weight / total);
    }
    return typical;
}

void RunBets::add(std::span<const Run> runs, double estimate, double least_noise) {
    const double width = std::max({next_width(), least_noise, log_ratio_epsilon});
    tosses_.push_back({runs_.size(), runs_.size() + runs.size(), estimate, width, typical_run(width)});
    for (const Run& run : runs) {
        Seen& seen = runs_.emplace_back(Seen{log_ratio(1, run.value), run.is_b});
        std::vector<double> own;
        for (const Seen& before : latest(12)) {
            if (before.is_b == run.is_b) own.push_back(before.log);
        }
        seen.oddness = std::abs(seen.log - quantile(own, 0.2));
    }
}

Purses RunBets::first_purses(bool towards_zero) const {
    Purses purses(guesses);
    std::ranges::transform(shift_guesses, purses.begin(),
                           towards_zero ? &Guess::weight_towards_zero : &Guess::weight);
    return purses;
}

// Later runs count for more, and every second one too, since many machines alternate. An outlier says little.
std::vector<RunBets::Kernel> RunBets::forecast(const Toss& toss, std::size_t run) const {
    constexpr double weight_of_mate = 10;
    std::vector<Kernel> kernels{toss.typical};
    kernels.reserve(remembered_runs + 1);
    double recency = 1;
    for (std::size_t lag = 1; lag <= std::min(run, remembered_runs); ++lag) {
        const Seen& before = runs_[run - lag];
        const bool is_mate = run - lag >= toss.first;
        const double weight = (recency + 0.15) * (lag % 2 == 0 ? 2 : 1);
        kernels.push_back({before.log, before.is_b ? 1.0 : 0.0,
                           toss.width + (is_mate ? 0 : before.oddness / 10),
                           is_mate ? weight_of_mate : weight, is_mate});
        recency *= 0.9;
    }
    return kernels;
}

// For each shift, how much likelier it makes what the other face of the coin would have shown. There each run
// of the toss would have been the other side's, and would have differed by whichever of the levels fits best.
RunBets::Guesses RunBets::odds_of_other_face(const Toss& toss, const Guesses& shifts, Interval levels) const {
    Guesses odds{};
    odds.fill(1);
    for (std::size_t at = std::max<std::size_t>(toss.first, 1); at < toss.end; ++at) {
        const Seen& run = runs_[at];
        Guesses seen{};
        Guesses other{};
        for (const Kernel& kernel : forecast(toss, at)) {
            const double unit = 1 / kernel.width;
            const double more_of_b = (run.is_b ? 1 : 0) - kernel.share_of_b;
            const double swaps = (run.is_b ? 1 : -1) * (kernel.is_mate ? 2 : 1);
            const double low = std::min(swaps * levels.low, swaps * levels.high);
            const double high = std::max(swaps * levels.low, swaps * levels.high);
            for (std::size_t i = 0; i < guesses; ++i) {
                const double gap = run.log - kernel.log - more_of_b * shifts[i];
                const double mirrored = gap + swaps * shifts[i];
                seen[i] += kernel.weight * unit * density(gap * unit);
                other[i] +=
                    kernel.weight * unit * density((mirrored - std::clamp(mirrored, low, high)) * unit);
            }
        }
        for (std::size_t i = 0; i < guesses; ++i) odds[i] *= other[i] / seen[i];
    }
    return odds;
}

void RunBets::pay(std::size_t toss, double sign, Interval levels, Purses& purses) const {
    constexpr double stake = 0.99;
    Guesses shifts{};
    std::ranges::transform(shift_guesses, shifts.begin(),
                           [&](const Guess& guess) { return sign * guess.aims * aim_; });
    // Levels that the forecast can hardly tell apart are taken as one. Paying the least of them at every toss
    // would cost a third more runs.
    levels.low = std::min(levels.low + 1.5 * tosses_[toss].width, levels.high);
    shifts.back() = tosses_[toss].estimate;
    const Guesses odds =
        odds_of_other_face(tosses_[toss], shifts, sign > 0 ? levels : Interval{-levels.high, -levels.low});
    for (std::size_t i = 0; i < guesses; ++i) purses[i] *= 1 + stake * (1 - odds[i]) / (1 + odds[i]);
}

}  // namespace regress
