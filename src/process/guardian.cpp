#include "process/guardian.hpp"

#include <poll.h>
#include <sys/wait.h>

#include <csignal>

namespace regress {

Guardian::Guardian(const volatile pid_t& group, const std::vector<int>& not_shared)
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

Guardian::~Guardian() {
    if (id_ < 0) return;
    kill(id_, SIGKILL);
    while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
    }
}

}  // namespace regress
