#include "profile/waits.hpp"

#include <fmt/core.h>
#include <linux/futex.h>
#include <sys/syscall.h>

#include <array>
#include <fstream>

#include "process/proc_files.hpp"

namespace regress::profile {

// By its system call and that call's arguments. pthread_join waits on a word that holds the other thread's
// id.
Wait wait_of(pid_t thread, pid_t process, const std::map<pid_t, pid_t>& parents) {
    std::ifstream file(fmt::format("/proc/{0}/task/{0}/syscall", thread));
    long call = -1;
    std::array<std::uint64_t, 4> arguments{};
    file >> call >> std::hex;
    for (std::uint64_t& argument : arguments) file >> argument;
    using enum Wait::Cause;
    const auto for_a_child = [&](int named) {
        Wait wait{another_thread, named};
        for (const auto& [child, parent] : parents) {
            if (parent == process) wait.partners.insert(child);
        }
        return wait;
    };
    const auto on_a_file = [&](fs::perms other_end) {
        const fs::path link = fmt::format("/proc/{}/fd/{}", thread, arguments[0]);
        std::error_code gone;
        if (!fs::is_fifo(link, gone)) return Wait{anything};
        Wait wait{another_thread};
        const fs::path pipe = fs::read_symlink(link, gone);
        for (const auto& [other, parent] : parents) {
            if (process::holds_pipe(other, pipe, other_end)) wait.partners.insert(other);
        }
        return wait;
    };
    switch (call) {
        case SYS_nanosleep:
        case SYS_clock_nanosleep:
        case SYS_restart_syscall: return {clock};
        case SYS_pselect6: return {arguments[0] == 0 ? clock : anything};
        case SYS_futex:
            if (arguments[3] != 0) return {anything};
            return {another_thread,
                    (arguments[1] & FUTEX_PRIVATE_FLAG) == 0 ? static_cast<int>(arguments[2]) : 0};
        case SYS_wait4: return for_a_child(static_cast<int>(arguments[0]));
        case SYS_waitid:
        case SYS_rt_sigsuspend: return for_a_child(0);
        case SYS_read:
        case SYS_readv: return on_a_file(fs::perms::owner_write);
        case SYS_write:
        case SYS_writev: return on_a_file(fs::perms::owner_read);
        default: return {anything};
    }
}

}  // namespace regress::profile
