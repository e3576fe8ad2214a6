#include "process/watchdog.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>
#include <string>

namespace regress::process {
namespace {

volatile pid_t* new_shared_id() {
    void* memory = mmap(nullptr, sizeof(pid_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot map a page");
    return static_cast<pid_t*>(memory);
}

}  // namespace

std::vector<int> open_descriptors() {
    std::vector<int> numbers;
    std::error_code no_list;
    for (const auto& entry : fs::directory_iterator("/proc/self/fd", no_list))
        numbers.push_back(std::stoi(entry.path().filename()));
    return numbers;
}

Watchdog::Watchdog(const volatile pid_t& group, const std::vector<int>& not_shared)
    : lifeline_(open_pipe()), id_(fork()) {
    if (id_ != 0) return;
    // Out of our group, which may be killed as a whole.
    setpgid(0, 0);
    lifeline_.writer.close();
    for (const int number : not_shared) {
        if (number != lifeline_.reader.number()) close(number);
    }
    pollfd end{lifeline_.reader.number(), POLLIN, 0};
    while (poll(&end, 1, -1) < 0) {
    }
    if (const pid_t watched = group; watched > 0) kill(-watched, SIGKILL);
    _exit(0);
}

Watchdog::~Watchdog() {
    if (id_ < 0) return;
    kill(id_, SIGKILL);
    while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
    }
}

SharedWatchdog::SharedWatchdog() {
    static volatile pid_t* const group = new_shared_id();
    // It lives as long as we do, so it must not hold our locks and pipes.
    static const Watchdog watchdog(*group, open_descriptors());
    group_ = group;
}

}  // namespace regress::process
