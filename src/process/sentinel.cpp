#include "process/sentinel.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <string>
#include <vector>

#include "process/descriptor.hpp"

namespace regress {
namespace {

std::vector<int> open_descriptors() {
    std::vector<int> numbers;
    std::error_code no_list;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", no_list))
        numbers.push_back(std::stoi(entry.path().filename()));
    return numbers;
}

class Post {
public:
    Post()
        : memory_(mmap(nullptr, sizeof(pid_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)),
          lifeline_(open_pipe()) {
        if (memory_ == MAP_FAILED)
            throw std::system_error(errno, std::generic_category(), "cannot map a page");
        const std::vector<int> descriptors = open_descriptors();
        id_ = fork();
        if (id_ == 0) keep_watch(descriptors);
    }
    Post(const Post&) = delete;
    Post& operator=(const Post&) = delete;
    ~Post() {
        if (id_ > 0 && kill(id_, SIGKILL) == 0) waitpid(id_, nullptr, 0);
    }

    [[nodiscard]] volatile pid_t* group() const { return static_cast<volatile pid_t*>(memory_); }

private:
    [[noreturn]] void keep_watch(const std::vector<int>& descriptors) {
        // Out of our group, which may be killed as a whole, and without our locks and pipes.
        setpgid(0, 0);
        lifeline_.writer.close();
        for (const int number : descriptors) {
            if (number != lifeline_.reader.number()) close(number);
        }
        pollfd end{lifeline_.reader.number(), POLLIN, 0};
        while (poll(&end, 1, -1) < 0) {
        }
        if (const pid_t watched = *group(); watched > 0) kill(-watched, SIGKILL);
        _exit(0);
    }

    void* memory_;
    Pipe lifeline_;
    pid_t id_ = 0;
};

}  // namespace

Sentinel::Sentinel() {
    static const Post post;
    group_ = post.group();
}

}  // namespace regress
