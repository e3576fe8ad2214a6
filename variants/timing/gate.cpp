#include "variants/timing/gate.hpp"

#include <condition_variable>
#include <mutex>

namespace regress {

struct Gate::State {
    std::mutex mutex;
    std::condition_variable changed;
    bool opened = false;
    bool gave_way = false;
};

Gate::Gate(Stream& stream, std::chrono::milliseconds patience) : state_(std::make_shared<State>()) {
    stream.call([state = state_, patience] {
        std::unique_lock lock(state->mutex);
        state->gave_way = !state->changed.wait_for(lock, patience, [&] { return state->opened; });
    });
}

bool Gate::open() {
    const std::scoped_lock lock(state_->mutex);
    state_->opened = true;
    state_->changed.notify_all();
    return !state_->gave_way;
}

}  // namespace regress
