#include "util/file_times.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include "util/clock.hpp"

namespace regress::inline util {

std::int64_t change_time(const fs::path& file) {
    struct stat status{};
    return stat(file.c_str(), &status) == 0 ? status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec
                                            : 0;
}

std::int64_t touch(const fs::path& path) {
    utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
    return change_time(path);
}

std::int64_t touch_at_next_tick(const fs::path& path) {
    constexpr double longest_tick = 3;
    const std::int64_t first = touch(path);
    for (const double deadline = steady_seconds() + longest_tick;
         touch(path) == first && steady_seconds() < deadline;)
        usleep(500);
    return change_time(path);
}

}  // namespace regress::inline util
