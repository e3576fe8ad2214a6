#include "profile/stack_sampler.hpp"

#include <fmt/core.h>
#include <linux/futex.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <fstream>
#include <optional>

#include "process/proc_files.hpp"
#include "profile/stalls.hpp"
#include "stats/random.hpp"
#include "util/clock.hpp"

namespace regress::profile {
namespace {

// Ticks come at random, so that no loop can keep step with them, and more seldom where they cost much.
class Ticker {
public:
    explicit Ticker(double interval) : interval_(interval), random_(getpid()) { plan_next(); }

    [[nodiscard]] double seconds_left() const { return next_ - steady_seconds(); }

    void plan_next() {
        constexpr double run_time_for_each_of_ours = 10;
        const double cpu = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
        // The first look at a library costs far more than later ones.
        cost_ += (std::min(cpu - std::exchange(cpu_, cpu), 3 * cost_) - cost_) / 8;
        const double share = 0.5 + random_.uniform();
        next_ = steady_seconds() + share * std::max(interval_, run_time_for_each_of_ours * cost_);
    }

private:
    double interval_;
    stats::Random random_;
    double cost_ = 50e-6;  // of a tick, lately
    double cpu_ = 0;
    double next_ = 0;
};

// By its system call and that call's arguments. pthread_join waits on a word that holds the other thread's
// id.
Wait wait_of(pid_t thread) {
    std::ifstream file(fmt::format("/proc/{0}/task/{0}/syscall", thread));
    long call = -1;
    std::array<std::uint64_t, 4> arguments{};
    file >> call >> std::hex;
    for (std::uint64_t& argument : arguments) file >> argument;
    using enum Wait::Cause;
    std::error_code gone;
    switch (call) {
        case SYS_nanosleep:
        case SYS_clock_nanosleep:
        case SYS_restart_syscall: return {clock};
        case SYS_pselect6: return {arguments[0] == 0 ? clock : anything};
        case SYS_futex:
            if (arguments[3] != 0) return {anything};
            return {another_thread,
                    (arguments[1] & FUTEX_PRIVATE_FLAG) == 0 ? static_cast<int>(arguments[2]) : 0};
        case SYS_wait4: return {another_thread, static_cast<int>(arguments[0])};
        case SYS_waitid:
        case SYS_rt_sigsuspend: return {another_thread};
        case SYS_read:
        case SYS_write:
            return {fs::is_fifo(fmt::format("/proc/{}/fd/{}", thread, arguments[0]), gone) ? another_thread
                                                                                           : anything};
        default: return {anything};
    }
}

// V8's profiler and Flight Recorder wake each millisecond for as long as the run lasts. Counted, they would
// seem to be the cause of any delay, and the program would never seem to wait.
bool is_of_another_profiler(pid_t thread) {
    const std::string name = process::name_of_thread(thread);
    return name == "v8:ProfEvntProc" || name.starts_with("JFR ");
}

class StackSampler : public Observer {
public:
    StackSampler(double interval, bool is_server) : ticker_(interval), is_server_(is_server) {}

    double attend() override {
        if (ticker_.seconds_left() <= 0) {
            tick();
            ticker_.plan_next();
        }
        return ticker_.seconds_left();
    }

    void on_stop(pid_t id, int /*status*/) override {
        const auto [entry, is_new] = threads_.try_emplace(id);
        Thread& thread = entry->second;
        // With a whole interval on its account, a thread that seldom lives to see a tick gets its due on
        // average.
        if (is_new)
            thread = {.process = process::process_of(id),
                      .since = last_tick_ > 0 ? last_tick_ : steady_seconds(),
                      .set_going = ticks_};
        const std::optional<std::size_t> asked_for = std::exchange(thread.asked_for, std::nullopt);
        if (!asked_for) return;

        process::SchedulerTimes times = process::scheduler_times_of(id);
        Recording::Sample& sample = recording_.samples[*asked_for];
        sample.locations = recording_.places_of(unwinders_.stack_of(thread.process, id));
        sample.time = time_of_day();
        if (sample.is_waiting) {
            ++times.turns;  // to go back to its wait
        } else {
            // Where it has also waited since the last tick, the whole interval counts, since only so is each
            // state charged as often as it is met. A long system call ends after the tick, so CPU time can be
            // more.
            sample.amount = std::max(sample.amount - (times.queued - thread.times.queued),
                                     times.on_cpu - thread.times.on_cpu);
        }
        thread.times = times;
        thread.since = steady_seconds();
    }

    void on_exec(pid_t process, pid_t former_thread) override {
        unwinders_.forget(process);
        if (former_thread != process) threads_.erase(former_thread);
    }

    void on_exit(pid_t id) override {
        stalls_.note_exit(id, ticks_ + 1);
        threads_.erase(id);
        unwinders_.forget(id);
    }

    Recording recording(pid_t top) override {
        Recording whole = recording_;
        for (const auto& [sample, seconds] : stalls_.charges(top, is_server_))
            whole.samples[sample].amount += seconds;
        std::erase_if(whole.samples, [](const Recording::Sample& sample) { return sample.time == 0; });
        return whole;
    }

private:
    struct Thread {
        pid_t process = 0;
        double since = 0;               // up to then its time has been shared out
        process::SchedulerTimes times;  // as they were then
        std::size_t set_going = 0;
        std::optional<std::size_t> asked_for;  // the sample that gets its stack once it has stopped
        std::optional<Wait> wait;              // that it is still in
        bool has_slept = false;                // its last wait that was seen was for the clock
        std::size_t ticks = 0;                 // that it has lived through
        bool is_ignored = false;
    };

    // Asks the threads that may be charged to stop.
    void tick() {
        ++ticks_;
        std::vector<Stalls::Blocked> blocked;
        const double now = last_tick_ = steady_seconds();
        std::size_t counted = 0;
        for (auto& [id, thread] : threads_) {
            // A thread gets its name soon after its start.
            if (std::has_single_bit(++thread.ticks)) thread.is_ignored = is_of_another_profiler(id);
            if (thread.is_ignored) continue;
            ++counted;
            const bool is_being_sampled =
                thread.asked_for && !recording_.samples[*thread.asked_for].is_waiting;
            if (thread.asked_for && !is_being_sampled) {
                blocked.push_back({id, {}, now - std::exchange(thread.since, now)});
                continue;
            }
            if (is_being_sampled || process::is_runnable(id)) {
                note_activity(id, thread);
                if (!is_being_sampled) ask_for_stack(id, thread, {.amount = now - thread.since});
                continue;
            }
            const process::SchedulerTimes times = process::scheduler_times_of(id);
            if (times.turns > thread.times.turns) note_activity(id, thread);
            const double seconds = now - thread.since - (times.queued - thread.times.queued);
            blocked.push_back({id, {}, std::max(seconds, 0.0)});
            thread.since = now;
            thread.times = {times.on_cpu, times.queued, std::max(times.turns, thread.times.turns)};
        }
        if (!blocked.empty() && blocked.size() == counted) add_stall(std::move(blocked));
    }

    // A thread is stopped once in each wait, since that can cut the wait short.
    void add_stall(std::vector<Stalls::Blocked> blocked) {
        for (Stalls::Blocked& each : blocked) {
            Thread& thread = threads_.at(each.thread);
            if (!thread.wait) {
                thread.wait = wait_of(each.thread);
                thread.wait->sample = ask_for_stack(each.thread, thread, {.is_waiting = true});
                thread.has_slept = thread.wait->cause == Wait::Cause::clock;
            }
            each.wait = *thread.wait;
            each.set_going = thread.set_going;
        }
        stalls_.add(std::move(blocked));
    }

    void note_activity(pid_t id, Thread& thread) {
        stalls_.note_activity(id, ticks_);
        if (!thread.has_slept) thread.set_going = ticks_;
        thread.wait.reset();
    }

    std::size_t ask_for_stack(pid_t id, Thread& thread, Recording::Sample sample) {
        sample.process = thread.process;
        sample.thread = id;
        if (ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr) == 0) thread.asked_for = recording_.samples.size();
        recording_.samples.push_back(std::move(sample));
        return recording_.samples.size() - 1;
    }

    Ticker ticker_;
    bool is_server_;
    std::map<pid_t, Thread> threads_;
    Unwinders unwinders_;
    Recording recording_;
    Stalls stalls_;
    std::size_t ticks_ = 0;
    double last_tick_ = 0;
};

}  // namespace

std::unique_ptr<Observer> stack_sampler(double interval, bool is_server) {
    return std::make_unique<StackSampler>(interval, is_server);
}

}  // namespace regress::profile
