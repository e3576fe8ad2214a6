// Locks on folders. The kernel releases them however their holder ends, so none is ever stale.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

#include "process/descriptor.hpp"
#include "util/fs.hpp"

namespace regress::process {

enum class Hold : std::uint8_t { shared, alone };

// Closed if somebody else holds the folder, or has just removed it.
Descriptor try_lock(const fs::path& folder, Hold hold);

// Lets others share a lock that was held alone.
void share(const Descriptor& lock);

// The pauses between tries at a lock.
class Backoff {
public:
    // `explain` is called once, if the wait gets long enough to be noticed.
    explicit Backoff(std::function<void()> explain = nullptr) : explain_(std::move(explain)) {}

    // Throws Interrupted if the user asks us to stop.
    void pause();

    [[nodiscard]] std::chrono::milliseconds waited() const { return waited_; }

private:
    std::function<void()> explain_;
    std::chrono::milliseconds waited_{0};
};

// Makes the folder if it is missing.
Descriptor wait_for_lock(const fs::path& folder, Hold hold, Backoff& backoff);

}  // namespace regress::process
