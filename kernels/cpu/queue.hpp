#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "kernels/cpu/processor.hpp"
#include "kernels/device.hpp"

namespace regress::cpu {

// As on a GPU, the uploads of all a device's streams go one at a time, in order of arrival.
class UploadEngine {
public:
    void upload(void* to, const void* from, std::size_t bytes);

private:
    std::atomic<std::uint64_t> next_ticket_ = 0;
    std::atomic<std::uint64_t> now_serving_ = 0;
};

// The CPU's stream. Work gathers, with a copy of its arguments, until there is enough of it or someone waits.
// The thread that asked for it then runs it, so no scheduler stands between the two.
std::unique_ptr<Stream> make_queue(std::unique_ptr<Processor> processor, UploadEngine& uploads);

// For such a queue only.
std::unique_ptr<Event> make_queue_event(Timed timed);

}  // namespace regress::cpu
