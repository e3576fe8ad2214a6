#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace regress {

struct Seconds {
    double elapsed = 0;
    double cpu = 0;
};

// Makes that many calls, and says how long they took together.
using Batch = std::function<Seconds(std::size_t calls)>;

struct Batching {
    double batch_seconds;       // what a batch should last; zero for one call in each
    double enough_seconds;      // about how long to go on with further rounds, where calls are slow
    bool is_on_device = false;  // the batches give a device's time, not the host's
};

// The sooner the other's turn comes, the more noise cancels. This is still thousands of clock ticks.
inline constexpr double brief_batch_seconds = 0.0001;

// Hides the wait for a device or another thread, yet most batches still escape an interruption.
inline constexpr double lasting_batch_seconds = 0.0005;

// The time of one call of each: the median over batches that are long enough for the clock. They take turns,
// a batch each, so that all meet the same noise. `now` only bounds how long that goes on.
std::vector<Seconds> time_calls(const std::vector<Batch>& variants, Batching batching,
                                const std::function<double()>& now);

}  // namespace regress
