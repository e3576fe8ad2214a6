#pragma once

#include <sys/types.h>

#include <map>
#include <optional>

#include "process/proc_files.hpp"
#include "profile/recording.hpp"
#include "profile/unwinder.hpp"

namespace regress::profile {

// Shares out a run's time among the stacks of its traced threads. A thread that runs is charged its own
// time, without what it spent queued for a CPU. Waiting counts only while no thread runs, and is charged to
// the one that ran last: otherwise every idle thread and every parent would grow with the run.
class StackSampler {
public:
    // Asks the threads that are to be charged to stop.
    void tick();

    // The thread has stopped, for whatever reason, and will go on after this call.
    void on_stop(pid_t id);
    void on_exec(pid_t process, pid_t former_id);
    void on_exit(pid_t id);

    [[nodiscard]] const Recording& recording() const { return recording_; }

private:
    // What a thread is to be charged once it has stopped.
    struct Request {
        double seconds = 0;
        bool is_waiting = false;
    };

    struct Thread {
        pid_t process = 0;
        double since = 0;               // up to then its time has been shared out
        process::SchedulerTimes times;  // as they were then
        double last_active = 0;
        std::optional<Request> request;
        std::optional<std::size_t> wait;  // the sample of the wait that it is still in
    };

    void charge(pid_t id, Thread& thread, Request request);

    std::map<pid_t, Thread> threads_;
    std::map<pid_t, Unwinder> unwinders_;
    Recording recording_;
    double last_tick_ = 0;
};

}  // namespace regress::profile
