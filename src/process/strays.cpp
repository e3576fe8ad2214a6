#include "process/strays.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <csignal>
#include <string>

#include "util/fs.hpp"
#include "util/ranges.hpp"

namespace regress::process {
namespace {

constexpr std::size_t lanes = 2;
constexpr std::size_t groups_in_a_lane = 512;

std::span<volatile pid_t> new_shared_ids(std::size_t count) {
    void* memory =
        mmap(nullptr, count * sizeof(pid_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot map a page");
    return {static_cast<volatile pid_t*>(memory), count};
}

// Those of the first thread, to which orphans go. Kept open, as this is asked twice for every run.
std::vector<pid_t> children() {
    static const Descriptor list(
        open(fmt::format("/proc/self/task/{}/children", getpid()).c_str(), O_RDONLY | O_CLOEXEC));
    std::array<char, 4096> text{};
    const char* const end =
        text.data() + std::max<ssize_t>(pread(list.number(), text.data(), text.size(), 0), 0);
    std::vector<pid_t> ids;
    pid_t id = 0;
    // Each is followed by a space, so one that was cut short waits for the next call.
    for (auto at = std::from_chars(text.data(), end, id); at.ec == std::errc() && at.ptr != end;
         at = std::from_chars(at.ptr + 1, end, id))
        ids.push_back(id);
    return ids;
}

}  // namespace

std::vector<int> open_descriptors() {
    std::vector<int> numbers;
    std::error_code no_list;
    for (const auto& entry : fs::directory_iterator("/proc/self/fd", no_list))
        numbers.push_back(std::stoi(entry.path().filename()));
    return numbers;
}

Watchdog::Watchdog(std::span<const volatile pid_t> groups, const std::vector<int>& not_shared)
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
    for (const pid_t group : groups) {
        if (group > 0) kill(-group, SIGKILL);
    }
    _exit(0);
}

Watchdog::~Watchdog() {
    if (id_ < 0) return;
    kill(id_, SIGKILL);
    while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
    }
}

SharedWatchdog::SharedWatchdog(std::size_t lane) {
    static const std::span<volatile pid_t> all = new_shared_ids(lanes * groups_in_a_lane);
    // It lives as long as we do, so it must not hold our locks and pipes.
    static const Watchdog watchdog(all, open_descriptors());
    groups_ = all.subspan(lane * groups_in_a_lane, groups_in_a_lane);
}

SharedWatchdog::~SharedWatchdog() {
    watch(0);
    watch_also({});
}

void SharedWatchdog::watch_also(const std::set<pid_t>& groups) {
    auto next = groups.begin();
    for (volatile pid_t& place : groups_.subspan(1)) {
        if (next == groups.end() && place == 0) return;
        place = next != groups.end() ? *next++ : 0;
    }
}

Subreaper::Subreaper() : spared_(children()) {
    prctl(PR_GET_CHILD_SUBREAPER, &was_subreaper_);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

std::vector<pid_t> Subreaper::spare_strays() {
    std::vector<pid_t> strays = children();
    std::erase_if(strays,
                  [&](pid_t id) { return contains(spared_, id) || waitpid(id, nullptr, WNOHANG) != 0; });
    append(spared_, strays);
    return strays;
}

// Each death may leave us more orphans.
std::vector<rusage> Subreaper::end_strays() {
    std::vector<rusage> accounts;
    for (bool is_clear = false; !is_clear;) {
        is_clear = true;
        for (const pid_t id : children()) {
            if (contains(spared_, id) || kill(id, SIGKILL) != 0) continue;
            wait4(id, nullptr, 0, &accounts.emplace_back());
            is_clear = false;
        }
    }
    return accounts;
}

Subreaper::~Subreaper() {
    end_strays();
    prctl(PR_SET_CHILD_SUBREAPER, was_subreaper_);
}

}  // namespace regress::process
