#pragma once

#include <cstdint>

namespace regress::stats {

// Which side a pair's coin ran first. As a number, it is the sign of the order effect in the log ratio.
enum class Order : std::int8_t { b_first = -1, unknown = 0, a_first = 1 };

// The values of two runs that were made back to back. Both are zero or more.
struct Pair {
    double a = 0;
    double b = 0;
    Order order = Order::unknown;
};

// The value of one run, and whose it was.
struct Run {
    double value = 0;
    bool is_b = false;
};

}  // namespace regress::stats
