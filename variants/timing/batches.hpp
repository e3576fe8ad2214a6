#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace regress {

struct Seconds {
    double elapsed = 0;
    double cpu = 0;
};

// Makes that many calls, and says how long they took together.
using Batch = std::function<Seconds(std::size_t calls)>;

enum class Batching : std::uint8_t {
    brief,    // the sooner the other's turn comes, the more noise cancels
    lasting,  // hides the wait for a device or another thread
    single,   // for calls that must each start from a state of their own, such as a cold cache
};

// The time of one call of each: the median over batches that are long enough for the clock. They take turns,
// a batch each, so that all meet the same noise. `now` only bounds how long that goes on.
std::vector<Seconds> time_calls(const std::vector<Batch>& contenders, Batching batching,
                                const std::function<double()>& now);

}  // namespace regress
