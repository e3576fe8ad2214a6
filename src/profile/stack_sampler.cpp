#include "profile/stack_sampler.hpp"

#include <sys/ptrace.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "util/clock.hpp"

namespace regress::profile {

void StackSampler::charge(pid_t id, Thread& thread, Request request) {
    if (thread.request) {
        thread.request->seconds += request.seconds;
    } else if (thread.wait) {
        // Stopping it again could cut its wait short.
        recording_.samples[*thread.wait].seconds += request.seconds;
    } else if (ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr) == 0) {
        thread.request = request;
    }
}

void StackSampler::tick() {
    struct Blocked {
        pid_t id;
        double last_active;
        double seconds;
    };
    std::vector<Blocked> blocked;
    const double now = last_tick_ = steady_seconds();
    for (auto& [id, thread] : threads_) {
        if (process::is_runnable(id) || (thread.request && !thread.request->is_waiting)) {
            thread.last_active = now;
            thread.wait.reset();
            if (!thread.request) charge(id, thread, {now - thread.since});
            continue;
        }
        const process::SchedulerTimes times = process::scheduler_times_of(id);
        if (times.turns > thread.times.turns) {
            thread.last_active = now;
            thread.wait.reset();
        }
        const double seconds = now - thread.since - (times.queued - thread.times.queued);
        blocked.push_back({id, thread.last_active, std::max(seconds, 0.0)});
        thread.since = now;
        thread.times = {times.on_cpu, times.queued, std::max(times.turns, thread.times.turns)};
    }
    if (blocked.empty() || blocked.size() < threads_.size()) return;
    const Blocked last = std::ranges::max(blocked, {}, [](const Blocked& each) {
        return std::tuple(each.last_active, !process::waits_for_another(each.id), each.id);
    });
    charge(last.id, threads_.at(last.id), {last.seconds, true});
}

void StackSampler::on_stop(pid_t id) {
    const auto [entry, is_new] = threads_.try_emplace(id);
    Thread& thread = entry->second;
    // With a whole interval on its account, a thread that seldom lives to see a tick gets its due on average.
    if (is_new)
        thread = {.process = process::process_of(id),
                  .since = last_tick_ > 0 ? last_tick_ : steady_seconds()};
    const std::optional<Request> request = std::exchange(thread.request, std::nullopt);
    if (!request) return;

    process::SchedulerTimes times = process::scheduler_times_of(id);
    Unwinder& unwinder = unwinders_.try_emplace(thread.process, thread.process).first->second;
    const std::size_t sample = recording_.add(unwinder.stack_of(id), request->is_waiting);
    double& seconds = recording_.samples[sample].seconds = request->seconds;
    if (request->is_waiting) {
        thread.wait = sample;
        ++times.turns;  // to go back to its wait
    } else {
        // Where it has also waited since the last tick, the whole interval counts, since only so is each
        // state charged as often as it is met. A long system call ends after the tick, so CPU time can be
        // more.
        seconds =
            std::max(seconds - (times.queued - thread.times.queued), times.on_cpu - thread.times.on_cpu);
    }
    thread.times = times;
    thread.since = steady_seconds();
}

void StackSampler::on_exec(pid_t process, pid_t former_id) {
    unwinders_.erase(process);
    if (former_id != process) threads_.erase(former_id);
}

void StackSampler::on_exit(pid_t id) {
    threads_.erase(id);
    unwinders_.erase(id);
}

}  // namespace regress::profile
