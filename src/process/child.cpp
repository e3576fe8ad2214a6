#include "process/child.hpp"

#include <fcntl.h>
#include <sys/personality.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <string>
#include <system_error>
#include <vector>

#include "util/descriptor.hpp"

namespace regress::process {
namespace {

// Texts as exec takes them, in one block.
class ExecList {
public:
    void add(std::initializer_list<std::string_view> pieces) {
        starts_.push_back(block_.size());
        for (const std::string_view piece : pieces) block_ += piece;
        block_ += '\0';
    }

    [[nodiscard]] std::vector<char*> pointers() {
        std::vector<char*> all(starts_.size() + 1);
        std::ranges::transform(starts_, all.begin(), [&](std::size_t start) { return &block_[start]; });
        return all;
    }

private:
    std::string block_;
    std::vector<std::size_t> starts_;
};

struct Start {
    const char* program;
    char* const* arguments;
    char* const* environment;
    const char* folder;
    const std::map<int, int>* outputs;
    SharedWatchdog* shared_watchdog;
    volatile int error = 0;
};

// It runs in its parent's memory, so it makes nothing but system calls.
[[noreturn]] void become(Start& start) {
    if (withheld_descriptor >= 0) close(withheld_descriptor);
    bool is_ready = setpgid(0, 0) == 0;
    if (start.shared_watchdog != nullptr) start.shared_watchdog->watch(getpid());
    for (const auto& [theirs, ours] : *start.outputs)
        is_ready = is_ready && (ours == theirs ? fcntl(ours, F_SETFD, 0) : dup2(ours, theirs)) >= 0;
    if (is_ready && !start.outputs->contains(STDIN_FILENO)) {
        close(STDIN_FILENO);
        is_ready = open("/dev/null", O_RDONLY) == STDIN_FILENO;
    }
    // This exec hands a script without a #! line to the shell.
    if (is_ready && chdir(start.folder) == 0) execvpe(start.program, start.arguments, start.environment);
    start.error = errno;
    _exit(127);
}

// posix_spawn first resets every signal, which costs a tenth of a short run. Our handlers are harmless there.
[[gnu::noinline]] pid_t spawn(Start& start) {
    const pid_t id = vfork();  // NOLINT(bugprone-unsafe-functions)
    if (id == 0) become(start);
    return id;
}

}  // namespace

Child::Child(const fs::path& program, const Command& command, const std::map<int, int>& outputs,
             SharedWatchdog* shared_watchdog) {
    ExecList words;
    for (const std::string& word : command.words) words.add({word});
    ExecList settings;
    for (const auto& [name, value] : command.environment) settings.add({name, "=", value});
    const std::vector<char*> arguments = words.pointers();
    const std::vector<char*> environment = settings.pointers();

    Start start{program.c_str(),        arguments.data(), environment.data(),
                command.folder.c_str(), &outputs,         shared_watchdog};
    started_ = std::chrono::steady_clock::now();
    id_ = spawn(start);
    if (id_ < 0) throw std::system_error(errno, std::generic_category());
    if (start.error == 0) return;
    collect();
    throw std::system_error(start.error, std::generic_category());
}

Child::~Child() {
    if (collected_) return;
    signal_group(SIGKILL);
    collect();
}

double Child::age() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
}

Child::State Child::state() {
    siginfo_t news{};
    waitid(P_PID, id_, &news, WEXITED | WSTOPPED | WNOHANG | WNOWAIT);
    if (news.si_pid == 0) return State::running;
    if (news.si_code == CLD_STOPPED) {
        return news.si_status == SIGTTIN || news.si_status == SIGTTOU ? State::wants_terminal
                                                                      : State::running;
    }
    if (lifetime_ == 0) lifetime_ = age();
    return State::ended;
}

bool Child::has_fixed_addresses() const {
    unsigned flags = 0;
    std::ifstream("/proc/" + std::to_string(id_) + "/personality") >> std::hex >> flags;
    return (flags & ADDR_NO_RANDOMIZE) != 0;
}

void Child::signal_group(int signal) const {
    kill(-id_, signal);
    // The child itself may have moved to another group.
    if (signal == SIGKILL) kill(id_, signal);
}

ExitInfo Child::collect() {
    ExitInfo exit_info{.seconds = lifetime_};
    while (wait4(id_, &exit_info.status, 0, &exit_info.usage) < 0 && errno == EINTR) {
    }
    collected_ = true;
    return exit_info;
}

}  // namespace regress::process
