#include "process/lock.hpp"

#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "process/command.hpp"
#include "process/global_lock.hpp"
#include "process/signals.hpp"

namespace regress::process {

Descriptor try_lock(const fs::path& folder, Hold hold) {
    Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!lock.is_open() || flock(lock.number(), (hold == Hold::shared ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0) {
        if (errno == EWOULDBLOCK || errno == ENOENT) return {};
        throw fs::filesystem_error("cannot lock", folder, {errno, std::generic_category()});
    }
    struct stat locked{};
    struct stat named{};
    const bool is_still_there = fstat(lock.number(), &locked) == 0 && stat(folder.c_str(), &named) == 0 &&
                                locked.st_ino == named.st_ino;
    return is_still_there ? std::move(lock) : Descriptor();
}

void share(const Descriptor& lock) {
    flock(lock.number(), LOCK_SH);
}

void Backoff::pause() {
    using namespace std::chrono_literals;
    throw_if_interrupted();
    if (waited_ >= 2s && explain_) std::exchange(explain_, nullptr)();
    const std::chrono::milliseconds step = std::clamp(waited_ / 8, 1ms, 100ms);
    const GlobalLockRelease waiting;
    std::this_thread::sleep_for(step);
    waited_ += step;
}

Descriptor wait_for_lock(const fs::path& folder, Hold hold, Backoff& backoff) {
    for (;; backoff.pause()) {
        fs::create_directories(folder);
        if (Descriptor lock = try_lock(folder, hold); lock.is_open()) return lock;
    }
}

MachineLock::MachineLock(fs::path folder, Progress& progress)
    : folder_(std::move(folder)),
      progress_(&progress),
      is_held_by_parent_(!own_variable(lock_variable).empty()) {}

Descriptor MachineLock::take(Hold hold) const {
    if (is_held_by_parent_) return {};
    Backoff backoff([&] {
        if (!std::exchange(has_explained_, true))
            progress_->step("Waiting for another regress, so that no build disturbs a run");
    });
    // Whoever waits holds the queue, so that a job that locks often and briefly cannot starve it.
    const Descriptor queue = wait_for_lock(folder_ / "queue", Hold::alone, backoff);
    return wait_for_lock(folder_ / "machine", hold, backoff);
}

}  // namespace regress::process
