#include "variants/timing/stream_blocker.hpp"

#include <condition_variable>
#include <mutex>

namespace regress {

struct StreamBlocker::State {
    std::mutex mutex;
    std::condition_variable changed;
    bool opened = false;
    bool timed_out = false;
};

StreamBlocker::StreamBlocker(Stream& stream, std::chrono::milliseconds timeout)
    : state_(std::make_shared<State>()) {
    stream.call([state = state_, timeout] {
        std::unique_lock lock(state->mutex);
        state->timed_out = !state->changed.wait_for(lock, timeout, [&] { return state->opened; });
    });
}

bool StreamBlocker::open() {
    const std::scoped_lock lock(state_->mutex);
    state_->opened = true;
    state_->changed.notify_all();
    return !state_->timed_out;
}

}  // namespace regress
