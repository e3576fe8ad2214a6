// Ends the processes that would outlive their run, or us.
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <boost/core/noncopyable.hpp>
#include <set>
#include <span>
#include <vector>

#include "util/descriptor.hpp"

namespace regress::process {

// Ours, for a Watchdog that must hold none of our locks and pipes.
std::vector<int> open_descriptors();

// A second process that kills a process group should we die first, as by kill -9. Until then it shares our
// locks, so nobody takes over a folder in which a stray build still writes.
class Watchdog : boost::noncopyable {
public:
    // The groups are read only then, so in shared memory they may change; 0 is none. The process closes the
    // descriptors `not_shared`.
    explicit Watchdog(std::span<const volatile pid_t> groups, const std::vector<int>& not_shared = {});
    explicit Watchdog(const pid_t& group, const std::vector<int>& not_shared = {})
        : Watchdog(std::span(&group, 1), not_shared) {}
    ~Watchdog();

private:
    Pipe lifeline_;
    pid_t id_;
};

// Has a process group killed should we die while this lives, as by kill -9. One Watchdog, started by the
// first of these, keeps watch for all, so a run pays nothing for it. The two sides of a sliced pair live at
// once, so each has a lane.
class SharedWatchdog : boost::noncopyable {
public:
    explicit SharedWatchdog(std::size_t lane = 0);
    ~SharedWatchdog();

    void watch(pid_t group) { groups_.front() = group; }
    // Those that the first group's processes have moved to. They replace the earlier ones.
    void watch_also(const std::set<pid_t>& groups);

private:
    std::span<volatile pid_t> groups_;  // in memory that the other process shares
};

// While it lives, what a child leaves behind becomes our own child, even a daemon in a session of its own.
// At its end all of those are killed: one that side A started would otherwise slow side B, or serve it.
class Subreaper : boost::noncopyable {
public:
    Subreaper();
    ~Subreaper();

    // Lets those that are still running live on, and gives their ids.
    std::vector<pid_t> spare_strays();

    // Kills the others, and gives what the kernel has accounted to each.
    std::vector<rusage> end_strays();

private:
    std::vector<pid_t> spared_;
    int was_subreaper_ = 0;
};

}  // namespace regress::process
