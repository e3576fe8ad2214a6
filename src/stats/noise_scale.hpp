#pragma once

#include <vector>

namespace regress::stats {

// A running robust estimate of centre and scale. It sizes stakes, so a poor estimate costs runs, and never an
// error.
class NoiseScale {
public:
    // `guess` stands in until there are enough values.
    explicit NoiseScale(double guess) : guess_(guess) {}

    void add(double value);

    // Their median, and their median distance from it.
    [[nodiscard]] double centre() const { return centre_; }
    [[nodiscard]] double value() const;

    // The same distance with more weight on the last few, as noise comes in bursts. It starts out cautious.
    [[nodiscard]] double lately() const;

private:
    [[nodiscard]] double doubt(double guess_counts_as) const;

    double guess_;
    double centre_ = 0;
    double spread_ = 0;
    std::vector<double> recent_;
};

}  // namespace regress::stats
