#include "process/machine_lock.hpp"

#include <utility>
#include "process/command.hpp"

namespace regress::process {

MachineLock::MachineLock(fs::path folder, Progress& progress)
    : folder_(std::move(folder)),
      progress_(&progress),
      is_held_by_parent_(!variable(lock_variable).empty()) {}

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
