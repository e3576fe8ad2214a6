#include "process/lean_parent.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

#include "process/child.hpp"
#include "util/ranges.hpp"

namespace regress::process {

std::vector<std::string> lean_parent_words(const fs::path& program, const std::vector<std::string>& words) {
    std::vector<std::string> all{"regress", std::string(lean_parent_word), program};
    append(all, words);
    return all;
}

int run_as_lean_parent(char** arguments) {
    constexpr int cannot_start = 126;
    if (arguments[0] == nullptr || fcntl(exit_info_descriptor, F_SETFD, FD_CLOEXEC) != 0) return cannot_start;
    const auto started = std::chrono::steady_clock::now();
    const pid_t child = fork();
    if (child == 0) execvp(arguments[0], arguments + 1);
    if (child <= 0) {
        std::perror(arguments[0]);
        _exit(cannot_start);
    }
    ExitInfo exit_info;
    if (wait4(child, &exit_info.status, 0, &exit_info.usage) != child) return cannot_start;
    exit_info.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
    return write(exit_info_descriptor, &exit_info, sizeof exit_info) == sizeof exit_info ? 0 : cannot_start;
}

}  // namespace regress::process
