#include "process/signals.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <tuple>

#include "util/descriptor.hpp"
#include "util/errors.hpp"

namespace regress::process {
namespace {

// The handler may run on any thread.
static_assert(std::atomic<int>::is_always_lock_free);
std::atomic<int> received = 0;
std::atomic<int> wake_up_writer = -1;

void on_signal(int number) {
    const int saved_errno = errno;
    if (number != SIGCHLD && number != SIGPIPE) received = number;
    // A full pipe already wakes its reader.
    [[maybe_unused]] const auto written = write(wake_up_writer, "", 1);
    errno = saved_errno;
}

Pipe install_handlers() {
    Pipe pipe = open_pipe();
    fcntl(pipe.writer.number(), F_SETFL, O_NONBLOCK);
    wake_up_writer = pipe.writer.number();

    // SIGPIPE is caught, not ignored, because children would inherit the ignoring.
    for (const int number : {SIGCHLD, SIGPIPE, SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction action{};
        sigaction(number, nullptr, &action);
        if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // under nohup
        action.sa_handler = on_signal;
        action.sa_flags = SA_RESTART;
        sigaction(number, &action, nullptr);

        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, number);
        pthread_sigmask(SIG_UNBLOCK, &one, nullptr);
    }
    return pipe;
}

}  // namespace

void catch_signals() {
    signal_descriptor();
}

void obey_signals() {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        if (std::signal(number, SIG_DFL) == SIG_IGN) std::ignore = std::signal(number, SIG_IGN);
    }
}

int stop_signal() {
    return received;
}

void throw_if_interrupted() {
    if (received != 0) throw Interrupted();
}

int signal_descriptor() {
    static const Pipe pipe = install_handlers();
    return pipe.reader.number();
}

void acknowledge_signals() {
    std::array<char, 64> bytes{};
    while (read(signal_descriptor(), bytes.data(), bytes.size()) == std::ssize(bytes)) {
    }
}

}  // namespace regress::process
