#include "profile/profiler.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <map>
#include <optional>
#include <tuple>

#include "process/proc_files.hpp"
#include "profile/recording.hpp"
#include "profile/unwinder.hpp"
#include "stats/random.hpp"
#include "util/clock.hpp"
#include "util/descriptor.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"

namespace regress::profile {
namespace {

// Shares out a run's time among the stacks of its traced threads. A thread that runs is charged its own
// time, without what it spent queued for a CPU. Waiting counts only while no thread runs, and is charged to
// the one that ran last: otherwise every idle thread and every parent would grow with the run.
class StackSampler {
public:
    // Asks the threads that are to be charged to stop.
    void tick() {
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

    // The thread has stopped, for whatever reason, and will go on after this call.
    void on_stop(pid_t id) {
        const auto [entry, is_new] = threads_.try_emplace(id);
        Thread& thread = entry->second;
        // With a whole interval on its account, a thread that seldom lives to see a tick gets its due on
        // average.
        if (is_new)
            thread = {.process = process::process_of(id),
                      .since = last_tick_ > 0 ? last_tick_ : steady_seconds()};
        const std::optional<Request> request = std::exchange(thread.request, std::nullopt);
        if (!request) return;

        process::SchedulerTimes times = process::scheduler_times_of(id);
        Unwinder& unwinder = unwinders_[thread.process];
        if (!unwinder) unwinder = unwinder_of(thread.process);
        const std::size_t sample = recording_.add(unwinder(id), request->is_waiting);
        recording_.samples[sample].process = thread.process;
        recording_.samples[sample].time =
            std::chrono::system_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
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

    void on_exec(pid_t process, pid_t former_id) {
        unwinders_.erase(process);
        if (former_id != process) threads_.erase(former_id);
    }

    void on_exit(pid_t id) {
        threads_.erase(id);
        unwinders_.erase(id);
    }

    void save(const fs::path& file) {
        rusage usage{};
        getrusage(RUSAGE_CHILDREN, &usage);
        recording_.peak_memory = 1024 * usage.ru_maxrss;  // NOLINT(*-union-access)
        recording_.save(file);
    }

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

    void charge(pid_t id, Thread& thread, Request request) {
        if (thread.request) {
            thread.request->seconds += request.seconds;
        } else if (thread.wait) {
            // Stopping it again could cut its wait short.
            recording_.samples[*thread.wait].seconds += request.seconds;
        } else if (ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr) == 0) {
            thread.request = request;
        }
    }

    std::map<pid_t, Thread> threads_;
    std::map<pid_t, Unwinder> unwinders_;
    Recording recording_;
    double last_tick_ = 0;
};

// The child waits for the pipe to close, so nothing of the command runs before it is traced.
pid_t start_traced(std::vector<std::string> words) {
    std::vector<char*> arguments = transformed(words, [](std::string& word) { return word.data(); });
    arguments.push_back(nullptr);
    Pipe go = open_pipe();
    const pid_t child = fork();
    if (child == 0) {
        go.writer.close();
        fcntl(go.reader.number(), F_SETFL, 0);
        char nothing = 0;
        if (read(go.reader.number(), &nothing, 1) == 0) execvp(arguments.front(), arguments.data());
        std::perror(arguments.front());
        _exit(127);
    }
    constexpr long follow_all =
        PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC;
    if (child > 0 && ptrace(PTRACE_SEIZE, child, nullptr, follow_all) == 0) return child;
    const std::string reason = std::strerror(errno);
    if (child > 0) kill(child, SIGKILL);
    throw Failure(fmt::format("this system does not let it trace its own child (ptrace: {})", reason));
}

// With a short time slice, Linux 6.12 and later let us run as soon as we wake. Earlier ones mostly do anyway.
void ask_for_prompt_wake_ups() {
    struct Scheduling {
        std::uint32_t size = sizeof(Scheduling);
        std::uint32_t policy = SCHED_OTHER;
        std::uint64_t flags = 0;
        std::int32_t nice = getpriority(PRIO_PROCESS, 0);
        std::uint32_t priority = 0;
        std::uint64_t slice_nanoseconds = 100'000;
        std::array<std::uint64_t, 2> for_other_policies{};
    };
    const Scheduling scheduling;
    syscall(SYS_sched_setattr, 0, &scheduling, 0);
    prctl(PR_SET_TIMERSLACK, 1);
}

// Lets a stopped thread go on as it would have without us.
void resume(pid_t thread, int status, StackSampler& sampler) {
    const int event = status >> 16;
    const int signal = WSTOPSIG(status);
    if (unsigned long former_id = 0; event == PTRACE_EVENT_EXEC) {
        ptrace(PTRACE_GETEVENTMSG, thread, nullptr, &former_id);
        sampler.on_exec(thread, static_cast<pid_t>(former_id));
    }
    sampler.on_stop(thread);
    if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
        ptrace(PTRACE_LISTEN, thread, nullptr, nullptr);  // job control has stopped it
    } else {
        ptrace(PTRACE_CONT, thread, nullptr, static_cast<long>(event == 0 ? signal : 0));
    }
}

// Gives the child's status if it has ended.
std::optional<int> handle_events(pid_t child, StackSampler& sampler) {
    int status = 0;
    for (pid_t thread = 0; (thread = waitpid(-1, &status, WNOHANG | __WALL)) > 0;) {
        if (WIFSTOPPED(status)) {
            resume(thread, status, sampler);
            continue;
        }
        sampler.on_exit(thread);
        if (thread == child) return status;
    }
    return std::nullopt;
}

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

}  // namespace

process::Command under_profiler(process::Command command, const fs::path& file, double interval) {
    command.words.insert(command.words.begin(), {process::own_program, std::string(profiler_word), file,
                                                 fmt::format("{}", interval)});
    return command;
}

int run_as_profiler(const std::vector<std::string>& words) {
    if (words.size() < 3) throw UsageError("{} is for regress itself; use regress explain", profiler_word);
    const pid_t child = start_traced({words.begin() + 2, words.end()});
    ask_for_prompt_wake_ups();
    sigset_t of_children;
    sigemptyset(&of_children);
    sigaddset(&of_children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &of_children, nullptr);

    StackSampler sampler;
    for (Ticker ticker(std::stod(words[1]));;) {
        if (const std::optional<int> status = handle_events(child, sampler)) {
            sampler.save(words[0]);
            return WIFSIGNALED(*status) ? 128 + WTERMSIG(*status) : WEXITSTATUS(*status);
        }
        if (ticker.seconds_left() <= 0) {
            sampler.tick();
            ticker.plan_next();
        }
        const auto nanoseconds = static_cast<long>(std::max(ticker.seconds_left(), 0.0) * 1e9);
        const timespec timeout{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
        sigtimedwait(&of_children, nullptr, &timeout);
    }
}

}  // namespace regress::profile
