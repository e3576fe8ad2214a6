#pragma once

#include <algorithm>
#include <limits>

namespace regress::bisect {

// The seconds that a search has to go. Its own estimate can stay the same for long, as when it looks for a
// rest that is not there. What has gone on for a while without getting nearer tends to go on for as long
// again.
class TimeLeft {
public:
    void expect(double seconds) {
        constexpr double nearer = 0.7;
        expected_ = seconds;
        if (seconds >= nearer * milestone_) return;
        milestone_ = seconds;
        since_milestone_ = 0;
    }

    void spend(double seconds) { since_milestone_ += seconds; }

    [[nodiscard]] double seconds() const { return std::max(expected_, since_milestone_); }

private:
    double expected_ = 0;
    double milestone_ = std::numeric_limits<double>::infinity();
    double since_milestone_ = 0;
};

}  // namespace regress::bisect
