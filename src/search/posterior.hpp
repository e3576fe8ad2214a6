// The posterior probability that each segment of a path holds the next culprit. One wrong answer ruins a
// binary search, but only shifts a posterior for a while.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace regress::search {

class Posterior {
public:
    // The prior is in proportion to the weights, of which some is positive. The step is expected to be about
    // `size`.
    Posterior(const std::vector<double>& weights, double size);

    // Updates on a pair that spans the segments from `first` up to, but not including, `end`.
    void observe(std::size_t first, std::size_t end, double log_ratio, double noise);

    [[nodiscard]] std::vector<double> probabilities() const;

private:
    // The size is roughly known, and the culprit may be only part of it.
    static constexpr std::array multiples{0.3, 0.45, 0.6, 0.75, 0.9, 1.05, 1.25, 1.6};

    double size_;
    std::vector<std::array<double, multiples.size()>> log_weights_;
};

}  // namespace regress::search
