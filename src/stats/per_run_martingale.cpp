#include "stats/per_run_martingale.hpp"

#include <algorithm>
#include <cmath>

#include "stats/log_ratio.hpp"
#include "stats/summary.hpp"
#include "util/ranges.hpp"

namespace regress::stats {
namespace {

constexpr std::size_t remembered_runs = 20;

struct Guess {
    double weight;
    double weight_towards_zero;
    double effects;
};

// The last one follows the estimate.
constexpr std::array<Guess, PerRunMartingale::guesses> shift_guesses{{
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

std::span<const PerRunMartingale::Seen> PerRunMartingale::latest(std::size_t count) const {
    return std::span(runs_).last(std::min(runs_.size(), count));
}

// From the distances between nearby runs of the same side, which no shift changes.
double PerRunMartingale::next_width() const {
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
    return std::lerp(distances.empty() ? 0 : 0.85 * quantile(distances, 0.3), 1.65 * expected_effect_, doubt);
}

// The mean of the latest runs that were no outliers.
PerRunMartingale::Kernel PerRunMartingale::typical_run(double width) const {
    Kernel typical{.width = 1.5 * width, .weight = runs_.empty() ? 0.0 : 7.0};
    double total = 0;
    for (const Seen& run : latest(remembered_runs)) {
        const double weight = std::pow(1 + std::pow(run.outlyingness / (2 * width), 2), -2);
        total = 0.8 * total + weight;
        typical.log = std::lerp(typical.log, run.log, weight / total);
        typical.share_of_b = std::lerp(typical.share_of_b, run.is_b ? 1.0 : 0.0, weight / total);
    }
    return typical;
}

void PerRunMartingale::add(std::span<const Run> runs, double estimate, double least_noise) {
    const double width = std::max({next_width(), least_noise, log_ratio_epsilon});
    observations_.push_back({runs_.size(), runs_.size() + runs.size(), estimate, width, typical_run(width)});
    for (const Run& run : runs) {
        Seen& seen = runs_.emplace_back(Seen{log_ratio(1, run.value), run.is_b});
        std::vector<double> own;
        for (const Seen& before : latest(12)) {
            if (before.is_b == run.is_b) own.push_back(before.log);
        }
        seen.outlyingness = std::abs(seen.log - quantile(own, 0.2));
    }
}

Wealths PerRunMartingale::initial_wealths(bool towards_zero) const {
    return transformed(shift_guesses, towards_zero ? &Guess::weight_towards_zero : &Guess::weight);
}

// Later runs count for more, and every second one too, since many machines alternate. An outlier says little.
std::vector<PerRunMartingale::Kernel> PerRunMartingale::forecast(const Observation& observation,
                                                                 std::size_t run) const {
    constexpr double weight_in_same_pair = 10;
    std::vector<Kernel> kernels{observation.typical};
    kernels.reserve(remembered_runs + 1);
    double recency = 1;
    for (std::size_t lag = 1; lag <= std::min(run, remembered_runs); ++lag) {
        const Seen& before = runs_[run - lag];
        const bool is_of_same_pair = run - lag >= observation.first;
        const double weight = (recency + 0.15) * (lag % 2 == 0 ? 2 : 1);
        kernels.push_back({before.log, before.is_b ? 1.0 : 0.0,
                           observation.width + (is_of_same_pair ? 0 : before.outlyingness / 10),
                           is_of_same_pair ? weight_in_same_pair : weight, is_of_same_pair});
        recency *= 0.9;
    }
    return kernels;
}

// For each guessed shift, the likelihood ratio of what the coin's other outcome would have shown to what was
// seen. There each run would have been the other side's, and would have differed by the null shift that fits
// best.
PerRunMartingale::Guesses PerRunMartingale::odds_of_other_order(const Observation& observation,
                                                                const Guesses& shifts,
                                                                Interval null_shifts) const {
    Guesses odds{};
    odds.fill(1);
    for (std::size_t at = std::max<std::size_t>(observation.first, 1); at < observation.end; ++at) {
        const Seen& run = runs_[at];
        Guesses seen{};
        Guesses other{};
        for (const Kernel& kernel : forecast(observation, at)) {
            const double unit = 1 / kernel.width;
            const double more_of_b = (run.is_b ? 1 : 0) - kernel.share_of_b;
            const double swaps = (run.is_b ? 1 : -1) * (kernel.is_of_same_pair ? 2 : 1);
            const double low = std::min(swaps * null_shifts.low, swaps * null_shifts.high);
            const double high = std::max(swaps * null_shifts.low, swaps * null_shifts.high);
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

void PerRunMartingale::apply_bet(std::size_t observation, double sign, Interval null_shifts,
                                 Wealths& wealths) const {
    constexpr double stake = 0.99;
    Guesses shifts{};
    std::ranges::transform(shift_guesses, shifts.begin(),
                           [&](const Guess& guess) { return sign * guess.effects * expected_effect_; });
    // Null shifts that the forecast can hardly tell apart are treated as one, which is simulated and not
    // proved. Taking the worst of them at every observation would cost a third more runs.
    null_shifts.low = std::min(null_shifts.low + 1.5 * observations_[observation].width, null_shifts.high);
    shifts.back() = observations_[observation].estimate;
    const Guesses odds =
        odds_of_other_order(observations_[observation], shifts,
                            sign > 0 ? null_shifts : Interval{-null_shifts.high, -null_shifts.low});
    for (std::size_t i = 0; i < guesses; ++i) wealths[i] *= 1 + stake * (1 - odds[i]) / (1 + odds[i]);
}

}  // namespace regress::stats
