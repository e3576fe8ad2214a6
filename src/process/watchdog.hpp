#pragma once

#include <sys/types.h>

#include <vector>

#include <set>
#include <span>
#include "process/descriptor.hpp"

namespace regress::process {

// Ours, for a Watchdog that must hold none of our locks and pipes.
std::vector<int> open_descriptors();

// A second process that kills a process group should we die first, as by kill -9. Until then it shares our
// locks, so nobody takes over a folder in which a stray build still writes.
class Watchdog {
public:
    // The groups are read only then, so in shared memory they may change; 0 is none. The process closes the
    // descriptors `not_shared`.
    explicit Watchdog(std::span<const volatile pid_t> groups, const std::vector<int>& not_shared = {});
    explicit Watchdog(const pid_t& group, const std::vector<int>& not_shared = {})
        : Watchdog(std::span(&group, 1), not_shared) {}
    Watchdog(const Watchdog&) = delete;
    Watchdog& operator=(const Watchdog&) = delete;
    ~Watchdog();

private:
    Pipe lifeline_;
    pid_t id_;
};

// Has a process group killed should we die while this lives, as by kill -9. One Watchdog, started by the
// first of these, keeps watch for all, so a run pays nothing for it. The two sides of a sliced pair live at
// once, so each has a lane.
class SharedWatchdog {
public:
    explicit SharedWatchdog(std::size_t lane = 0);
    SharedWatchdog(const SharedWatchdog&) = delete;
    SharedWatchdog& operator=(const SharedWatchdog&) = delete;
    ~SharedWatchdog();

    void watch(pid_t group) { groups_.front() = group; }
    // Those that the first group's processes have moved to. They replace the earlier ones.
    void watch_also(const std::set<pid_t>& groups);

private:
    std::span<volatile pid_t> groups_;  // in memory that the other process shares
};

}  // namespace regress::process
