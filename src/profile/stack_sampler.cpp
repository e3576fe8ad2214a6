#include "profile/stack_sampler.hpp"

#include <sys/ptrace.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "process/proc_files.hpp"
#include "profile/waits.hpp"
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

enum class Role : std::uint8_t {
    program,
    // A JIT compiler works in the background, so the run is never waiting for it.
    compiler,
    // V8's profiler and Flight Recorder wake each millisecond for as long as the run lasts. Counted, they
    // would seem to be the cause of any delay, and the program would never seem to wait.
    profiler
};

Role role_of(pid_t thread) {
    const std::string name = process::name_of_thread(thread);
    if (name == "v8:ProfEvntProc" || name.starts_with("JFR ")) return Role::profiler;
    return name.find(" CompilerThre") != std::string::npos ? Role::compiler : Role::program;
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
        if (is_new && thread.process == id) parents_[id] = process::parent_of(id);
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
        parents_.erase(id);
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
        Role role = Role::program;
    };

    // Asks the threads that may be charged to stop.
    void tick() {
        ++ticks_;
        last_tick_ = steady_seconds();
        std::vector<Stalls::Blocked> blocked;
        bool is_stall = true;
        for (auto& [id, thread] : threads_) {
            // A thread gets its name soon after its start.
            if (std::has_single_bit(++thread.ticks)) thread.role = role_of(id);
            if (thread.role != Role::program) continue;
            const std::optional<double> seconds = sample_unless_blocked(id, thread);
            if (seconds) blocked.push_back({id, {}, *seconds});
            is_stall = is_stall && seconds;
        }
        for (auto& [id, thread] : threads_) {
            if (thread.role != Role::compiler) continue;
            if (is_stall) {
                thread.since = last_tick_;
                thread.times = process::scheduler_times_of(id);
            } else {
                sample_unless_blocked(id, thread);
            }
        }
        if (is_stall && !blocked.empty()) add_stall(std::move(blocked));
    }

    // Gives the seconds for which it has been blocked since the last tick.
    std::optional<double> sample_unless_blocked(pid_t id, Thread& thread) {
        const double now = last_tick_;
        const bool is_being_sampled = thread.asked_for && !recording_.samples[*thread.asked_for].is_waiting;
        if (thread.asked_for && !is_being_sampled) return now - std::exchange(thread.since, now);
        if (is_being_sampled || process::is_runnable(id)) {
            note_activity(id, thread);
            if (!is_being_sampled) ask_for_stack(id, thread, {.amount = now - thread.since});
            return std::nullopt;
        }
        const process::SchedulerTimes times = process::scheduler_times_of(id);
        if (times.turns > thread.times.turns) note_activity(id, thread);
        const double seconds = now - thread.since - (times.queued - thread.times.queued);
        thread.since = now;
        thread.times = {times.on_cpu, times.queued, std::max(times.turns, thread.times.turns)};
        return std::max(seconds, 0.0);
    }

    // A thread is stopped once in each wait, since that can cut the wait short.
    void add_stall(std::vector<Stalls::Blocked> blocked) {
        for (Stalls::Blocked& each : blocked) {
            Thread& thread = threads_.at(each.thread);
            if (!thread.wait) {
                thread.wait = wait_of(each.thread, thread.process, parents_);
                thread.wait->sample = ask_for_stack(each.thread, thread, {.is_waiting = true});
                thread.has_slept = thread.wait->cause == Wait::Cause::clock;
            }
            each.wait = *thread.wait;
            each.set_going = thread.set_going;
            each.process = thread.process;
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
    std::map<pid_t, pid_t> parents_;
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
