#pragma once

#include <vector>

namespace regress {

// The spread of the latest values: their median distance from their median.
class NoiseScale {
public:
    // `guess` stands in until there are enough values.
    explicit NoiseScale(double guess) : guess_(guess), scale_(guess) {}

    void add(double value);

    [[nodiscard]] double value() const { return scale_; }

private:
    double guess_;
    double scale_;
    std::vector<double> recent_;
};

}  // namespace regress
