#include "process/turns.hpp"

#include <utility>
#include "process/command.hpp"

namespace regress {

Turns::Turns(std::filesystem::path folder, Progress& progress)
    : folder_(std::move(folder)), progress_(&progress), is_within_a_turn_(!variable(turn_variable).empty()) {}

Descriptor Turns::take(Hold hold) const {
    if (is_within_a_turn_) return {};
    Patience patience([&] {
        if (!std::exchange(has_explained_, true))
            progress_->step("Waiting for another regress, so that no build disturbs a run");
    });
    // Whoever waits holds the queue, so that a job with many short turns cannot starve it.
    const Descriptor queue = wait_for_lock(folder_ / "queue", Hold::alone, patience);
    return wait_for_lock(folder_ / "machine", hold, patience);
}

}  // namespace regress
