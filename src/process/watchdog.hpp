#pragma once

#include <sys/types.h>

#include <vector>

#include "process/descriptor.hpp"

namespace regress::process {

// Ours, for a Watchdog that must hold none of our locks and pipes.
std::vector<int> open_descriptors();

// A second process that kills a process group should we die first, as by kill -9. Until then it shares our
// locks, so nobody takes over a folder in which a stray build still writes.
class Watchdog {
public:
    // The group is read only then, so in shared memory it may change; 0 is none. The process closes the
    // descriptors `not_shared`.
    explicit Watchdog(const volatile pid_t& group, const std::vector<int>& not_shared = {});
    Watchdog(const Watchdog&) = delete;
    Watchdog& operator=(const Watchdog&) = delete;
    ~Watchdog();

private:
    Pipe lifeline_;
    pid_t id_;
};

// Has a process group killed should we die while this lives, as by kill -9. One Watchdog, started by the
// first of these, keeps watch for all, so a run pays nothing for it. One may live at a time.
class SharedWatchdog {
public:
    SharedWatchdog();
    SharedWatchdog(const SharedWatchdog&) = delete;
    SharedWatchdog& operator=(const SharedWatchdog&) = delete;
    ~SharedWatchdog() { watch(0); }

    void watch(pid_t group) { *group_ = group; }

private:
    volatile pid_t* group_;  // in memory that the other process shares
};

}  // namespace regress::process
