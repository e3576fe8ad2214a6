// Locks on folders. The kernel releases them however their holder ends, so none is ever stale.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

#include "util/descriptor.hpp"
#include "util/fs.hpp"
#include "util/progress.hpp"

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

// Set for every command that runs under the lock. A `regress` among them must not wait for its own parent.
inline constexpr const char* lock_variable = "REGRESS_HAS_TURN";

// A readers-writer lock on the machine, among the jobs that share a folder: they may build together, but each
// measures alone. The lock is held as long as its descriptor is open.
class MachineLock {
public:
    MachineLock(fs::path folder, Progress& progress);

    [[nodiscard]] Descriptor to_build() const { return take(Hold::shared); }
    [[nodiscard]] Descriptor to_measure() const { return take(Hold::alone); }

private:
    [[nodiscard]] Descriptor take(Hold hold) const;

    fs::path folder_;
    Progress* progress_;
    bool is_held_by_parent_;
    mutable bool has_explained_ = false;
};

}  // namespace regress::process
