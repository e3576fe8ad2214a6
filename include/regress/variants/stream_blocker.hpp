#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>

#include "workload.hpp"

namespace regress::variants {

// Holds a queue while the host puts work behind it, so that the device then runs that work without gaps.
// Queueing may itself wait for the device: a full queue does, and so does freeing memory. The blocker
// therefore gives way after a while, and no deadlock is possible.
class StreamBlocker {
public:
    StreamBlocker(Queue& queue, std::chrono::milliseconds timeout) : state_(std::make_shared<State>()) {
        queue.call([state = state_, timeout] {
            std::unique_lock<std::mutex> lock(state->mutex);
            state->timed_out = !state->changed.wait_for(lock, timeout, [&] { return state->opened; });
        });
    }
    StreamBlocker(const StreamBlocker&) = delete;
    StreamBlocker& operator=(const StreamBlocker&) = delete;
    ~StreamBlocker() { open(); }

    // Whether it had held until now.
    bool open() {
        const std::lock_guard<std::mutex> lock(state_->mutex);
        state_->opened = true;
        state_->changed.notify_all();
        return !state_->timed_out;
    }

private:
    struct State {
        std::mutex mutex;
        std::condition_variable changed;
        bool opened = false;
        bool timed_out = false;
    };

    std::shared_ptr<State> state_;  // the queue may come to it after this object has gone
};

}  // namespace regress::variants
