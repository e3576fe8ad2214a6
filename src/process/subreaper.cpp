#include "process/subreaper.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <csignal>

#include "process/descriptor.hpp"
#include "util/ranges.hpp"

namespace regress::process {
namespace {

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
Subreaper::~Subreaper() {
    for (bool is_clear = false; !is_clear;) {
        is_clear = true;
        for (const pid_t id : children()) {
            if (contains(spared_, id) || kill(id, SIGKILL) != 0) continue;
            waitpid(id, nullptr, 0);
            is_clear = false;
        }
    }
    prctl(PR_SET_CHILD_SUBREAPER, was_subreaper_);
}

}  // namespace regress::process
