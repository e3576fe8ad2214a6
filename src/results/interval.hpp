#pragma once

namespace regress::inline results {

struct Interval {
    double low = 0;
    double high = 0;
};

}  // namespace regress::inline results
