#include "profile/tracer.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <optional>

#include "util/descriptor.hpp"
#include "util/failure.hpp"
#include "util/ranges.hpp"

namespace regress::profile {
namespace {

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
    constexpr long follow_all = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                                PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD;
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

// On the core of a pinned command we would often wake a whole time slice late, and at the same place in each
// run. The function at that place would be charged for those before it.
void move_to_a_spare_core() {
    cpu_set_t of_parent;
    cpu_set_t own;
    if (sched_getaffinity(getppid(), sizeof of_parent, &of_parent) != 0 ||
        sched_getaffinity(0, sizeof own, &own) != 0)
        return;
    CPU_AND(&own, &own, &of_parent);
    CPU_XOR(&own, &own, &of_parent);
    if (CPU_COUNT(&own) > 0) sched_setaffinity(0, sizeof own, &own);
}

// Lets a stopped thread go on as it would have without us.
void resume(pid_t thread, int status, Observer& observer) {
    const int event = status >> 16;
    const int signal = WSTOPSIG(status);
    if (unsigned long former_id = 0; event == PTRACE_EVENT_EXEC) {
        ptrace(PTRACE_GETEVENTMSG, thread, nullptr, &former_id);
        observer.on_exec(thread, static_cast<pid_t>(former_id));
    }
    observer.on_stop(thread, status);
    if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
        ptrace(PTRACE_LISTEN, thread, nullptr, nullptr);  // job control has stopped it
    } else {
        ptrace(observer.follows_calls() ? PTRACE_SYSCALL : PTRACE_CONT, thread, nullptr,
               static_cast<long>(event == 0 && signal != (SIGTRAP | 0x80) ? signal : 0));
    }
}

}  // namespace

int trace_command(std::vector<std::string> words, Observer& observer, const fs::path& folder) {
    const std::int64_t start = time_of_day();
    const pid_t child = start_traced(std::move(words));
    ask_for_prompt_wake_ups();
    if (!observer.follows_calls()) move_to_a_spare_core();
    sigset_t awaited;
    sigemptyset(&awaited);
    for (const int signal : {SIGCHLD, SIGTERM}) sigaddset(&awaited, signal);
    sigprocmask(SIG_BLOCK, &awaited, nullptr);
    const auto save = [&] {
        const std::int64_t end = time_of_day();
        Recording recording = observer.recording(child);
        rusage usage{};
        getrusage(RUSAGE_CHILDREN, &usage);
        recording.peak_memory = 1024 * usage.ru_maxrss;  // NOLINT(*-union-access)
        recording.start = start;
        recording.end = end;
        recording.save(folder / fmt::format("{}.samples", start));
    };
    bool is_terminated = false;
    const auto await_sigterm = [&](double seconds) {
        const auto nanoseconds = static_cast<long>(std::max(seconds, 0.0) * 1e9);
        const timespec timeout{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
        if (sigtimedwait(&awaited, nullptr, &timeout) != SIGTERM) return;
        is_terminated = true;
        observer.on_termination();
        save();
    };

    std::optional<int> ending;
    while (true) {
        int status = 0;
        const pid_t thread = waitpid(-1, &status, WNOHANG | __WALL);
        if (thread > 0 && WIFSTOPPED(status)) {
            resume(thread, status, observer);
        } else if (thread > 0) {
            // SIGTERM has the lower number, so it comes first.
            if (!is_terminated) await_sigterm(0);
            observer.on_exit(thread);
            if (thread == child) ending = status;
        } else if (thread == 0) {
            await_sigterm(observer.attend());
        }
        if (!ending || (is_terminated && thread >= 0)) continue;
        save();
        return WIFSIGNALED(*ending) ? 128 + WTERMSIG(*ending) : WEXITSTATUS(*ending);
    }
}

}  // namespace regress::profile
