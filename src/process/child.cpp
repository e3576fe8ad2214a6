#include "process/child.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

namespace regress {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
    std::vector<char*> pointers;
    pointers.reserve(texts.size() + 1);
    for (std::string& text : texts) pointers.push_back(text.data());
    pointers.push_back(nullptr);
    return pointers;
}

Child::Child(const std::filesystem::path& program, const Command& command,
             const std::map<int, int>& outputs) {
    std::vector<std::string> settings;
    settings.reserve(command.environment.size());
    for (const auto& [name, value] : command.environment)
        settings.emplace_back(name).append("=").append(value);
    const std::vector<char*> environment = pointers_to(settings);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const auto& [theirs, ours] : outputs) posix_spawn_file_actions_adddup2(&actions, ours, theirs);
    if (!outputs.contains(STDIN_FILENO))
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    const auto spawn = [&](const char* file, std::vector<std::string> words) {
        const std::vector<char*> arguments = pointers_to(words);
        started_ = std::chrono::steady_clock::now();
        return posix_spawn(&id_, file, &actions, &attributes, arguments.data(), environment.data());
    };
    int error = spawn(program.c_str(), command.words);
    if (error == ENOEXEC) {
        // A script without a #! line, which a shell would run all the same.
        std::vector<std::string> words{"/bin/sh", program};
        words.insert(words.end(), command.words.begin() + 1, command.words.end());
        error = spawn("/bin/sh", words);
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::system_error(error, std::generic_category());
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

void Child::signal_group(int signal) const {
    kill(-id_, signal);
    // The child itself may have moved to another group.
    if (signal == SIGKILL) kill(id_, signal);
}

Account Child::collect() {
    Account account{.seconds = lifetime_};
    while (wait4(id_, &account.status, 0, &account.usage) < 0 && errno == EINTR) {
    }
    collected_ = true;
    return account;
}

}  // namespace regress
