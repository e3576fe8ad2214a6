#pragma once

#include <chrono>
#include <functional>

namespace regress::inline util {

// Seconds since some fixed moment. Tests pass a fake one.
using Clock = std::function<double()>;

inline double steady_seconds() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace regress::inline util
