// What /proc tells of threads and processes without stopping them.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "util/fs.hpp"

namespace regress::process {

struct SchedulerTimes {
    double on_cpu = 0;
    double queued = 0;        // ready to run, while the CPU served another
    std::uint64_t turns = 0;  // how often it has got a CPU
};

SchedulerTimes scheduler_times_of(pid_t thread);

// On a CPU, or queued for one.
bool is_runnable(pid_t thread);

pid_t process_of(pid_t thread);
pid_t parent_of(pid_t thread);  // a process; 0 if the thread is gone

// Whether the process has that pipe open with that right. `pipe` is what a descriptor's link in /proc holds.
bool holds_pipe(pid_t process, const fs::path& pipe, fs::perms right);

// At most 15 bytes of it.
std::string name_of_thread(pid_t thread);

// A snapshot of a running process and all below it.
struct Descendants {
    explicit Descendants(pid_t top);

    void signal(int number) const;
    // With that of the children that they have waited for, which the kernel gives only in ticks.
    [[nodiscard]] double cpu_seconds() const;
    // The sum of each one's peak, in bytes.
    [[nodiscard]] double peak_memory() const;

    std::vector<pid_t> processes;  // parents first
    std::size_t threads = 0;
    std::size_t runnable_threads = 0;  // running, or waiting for a CPU
};

}  // namespace regress::process
