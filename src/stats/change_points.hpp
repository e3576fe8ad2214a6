// Change points in a series of measurements. A step must stand out from the noise, fit better than a level
// that wanders, and show in the ranks too. So outliers, slow drift and a second mode do not pass for one.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace regress::stats {

// A shorter series cannot show a step.
inline constexpr std::size_t least_points_for_a_change = 7;

struct ChangePoint {
    std::size_t index = 0;  // of the first value after it
    double before = 0;      // the levels on either side
    double after = 0;
    std::size_t earliest = 0;  // the range that `index` might have in truth
    std::size_t latest = 0;

    [[nodiscard]] bool exceeds(double share) const {
        return std::abs(after - before) > (share - 1e-9) * std::abs(before);
    }
};

// In order. Steps smaller than the share `threshold` are left out. The values are finite.
std::vector<ChangePoint> find_change_points(std::span<const double> values, double threshold);

}  // namespace regress::stats
