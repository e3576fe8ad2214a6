#pragma once

#include <chrono>
#include <memory>

#include "kernels/device.hpp"

namespace regress {

// Holds a stream while the host queues work behind it, so that the device then runs that work without gaps.
// Queueing may itself wait for the device: a full queue does, and so does freeing memory. The gate therefore
// gives way after a while, and no deadlock is possible.
class StreamBlocker {
public:
    StreamBlocker(Stream& stream, std::chrono::milliseconds timeout);
    StreamBlocker(const StreamBlocker&) = delete;
    StreamBlocker& operator=(const StreamBlocker&) = delete;
    ~StreamBlocker() { open(); }

    // Whether it had held until now.
    bool open();

private:
    struct State;
    std::shared_ptr<State> state_;  // the stream may come to the gate after this object has gone
};

}  // namespace regress
