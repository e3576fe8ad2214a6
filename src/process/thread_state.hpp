// What /proc tells of a thread without stopping it.
#pragma once

#include <sys/types.h>

#include <cstdint>

namespace regress::process {

struct SchedulerTimes {
    double on_cpu = 0;
    double queued = 0;        // ready to run, while the CPU served another
    std::uint64_t turns = 0;  // how often it has got a CPU
};

SchedulerTimes scheduler_times_of(pid_t thread);

// On a CPU, or queued for one.
bool is_runnable(pid_t thread);

// Whether it is blocked until another thread or process does something, rather than by a timer or a device.
bool waits_for_another(pid_t thread);

pid_t process_of(pid_t thread);

}  // namespace regress::process
