// How likely each stretch of a line is to hold the next culprit. One wrong answer ruins a binary search; a
// belief only leans the wrong way for a while.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace regress {

class Belief {
public:
    // Each stretch starts out as likely as its weight, with a step of about `size`. Some weight is positive.
    Belief(const std::vector<double>& weights, double size);

    // A pair across the stretches from `first` up to, but not including, `end`.
    void observe(std::size_t first, std::size_t end, double log_ratio, double noise);

    [[nodiscard]] std::vector<double> probabilities() const;

private:
    // The size is roughly known, and the culprit may be only part of it.
    static constexpr std::array multiples{0.3, 0.45, 0.6, 0.75, 0.9, 1.05, 1.25, 1.6};

    double size_;
    std::vector<std::array<double, multiples.size()>> log_weights_;
};

}  // namespace regress
