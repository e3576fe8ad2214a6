#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "results/row.hpp"
#include "search/lab.hpp"
#include "search/levels.hpp"
#include "stats/dither.hpp"
#include "stats/handicap.hpp"
#include "stats/noise_scale.hpp"

namespace regress {

// The comparison that showed the two ends to differ.
struct Ends {
    Probe probe;
    std::vector<Pair> pairs;
    Finding finding;
};

// Every pair of one search, and what they suggest. It steers, and promises nothing. Its log ratios are
// turned so that the ends' change is positive, whichever way that went.
class Survey {
public:
    Survey(Lab& lab, const Ends& ends, double threshold, std::uint64_t seed);

    [[nodiscard]] Lab& lab() const { return *lab_; }
    [[nodiscard]] Probe ends() const { return ends_; }
    [[nodiscard]] Change direction() const { return direction_; }

    // The ends' change, and the smallest change that is worth a search.
    [[nodiscard]] double size() const { return size_; }
    [[nodiscard]] double least_size() const { return least_size_; }

    // Runs one pair, and gives its values as they are.
    Pair measure(Probe probe);

    [[nodiscard]] const std::vector<Observation>& observations() const { return observations_; }
    [[nodiscard]] const std::vector<Pair>& values(Probe probe) const;

    // About how many pairs tell a step of this size from none, at odds of twenty to one.
    [[nodiscard]] double pairs_to_tell(double size) const;

    [[nodiscard]] Estimate estimate(const Contrast& contrast) const;

    // Whether the change is so large that its size varies with the machine's state. Sums with it mislead.
    [[nodiscard]] bool is_leap(Probe probe) const;

    // Measures until the contrast is shown to be worth a search, and gives its size; or is unlikely to be.
    std::optional<double> weigh(const Contrast& asked);

    // The largest change that `weigh` left open, as too small a part of the whole for its cost. Else 0.
    [[nodiscard]] double overlooked() const { return overlooked_; }

    // Measures until the probe's change is clearly on one side of `level`.
    bool exceeds(Probe probe, double level);

    // Identical builds are taken to be equally fast, until the pairs say otherwise.
    [[nodiscard]] bool twins(Probe probe) const { return trusts_twins_ && lab_->twins(probe); }
    [[nodiscard]] bool trusts_twins() const { return trusts_twins_; }
    void distrust_twins() { trusts_twins_ = false; }

private:
    struct Record {
        Dither dither;  // one each, or a step between exact counts would pass for a tick
        std::vector<Pair> values;
        std::vector<double> log_ratios;  // as observed
        std::vector<double> heights;
    };

    [[nodiscard]] double noise() const;
    void record(Probe probe, const Pair& pair);
    [[nodiscard]] Levels fit(std::span<const Observation> observations) const;
    [[nodiscard]] const Levels& levels() const;
    [[nodiscard]] std::optional<Contrast> flattened(const Contrast& contrast) const;
    [[nodiscard]] const Levels& levels_for(const Contrast& contrast) const;
    [[nodiscard]] double odds_of_change(Estimate estimate) const;
    void measure_each(const Contrast& contrast, std::size_t pairs);

    Lab* lab_;
    Probe ends_;
    Change direction_;
    double size_ = 0;
    double least_size_ = 0;
    double least_noise_ = 0;
    double overlooked_ = 0;
    bool trusts_calm_ = true;
    Random random_;
    NoiseScale noise_{0};
    Handicap handicap_{0};
    std::map<Probe, Record> records_;
    std::vector<Observation> observations_;
    std::vector<double> scatter_;  // how far each pair lay from the one before it, of the same probe
    std::vector<double> heights_;  // the mean logs of the latest pairs
    mutable std::optional<Levels> levels_;
    mutable std::optional<Levels> flat_levels_;
    bool trusts_twins_ = true;
};

}  // namespace regress
