#pragma once

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <functional>

namespace regress::inline util {

// Seconds since some fixed moment. Tests pass a fake one.
using Clock = std::function<double()>;

inline double steady_seconds() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// The clock for what a job's builds, links and runs cost, which steers a search. A test can set it: where
// REGRESS_CLOCK names a file, each byte in it is a millisecond.
inline double job_seconds() {
    static const char* const file = std::getenv("REGRESS_CLOCK");
    std::error_code none;
    return file == nullptr ? steady_seconds()
                           : static_cast<double>(std::filesystem::file_size(file, none)) / 1000;
}

}  // namespace regress::inline util
