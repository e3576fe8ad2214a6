#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <memory>

#include "kernels/device.hpp"

namespace regress {

// Pinned buffers on their way to a device. One is lent again only when the stream has done with it.
class Staging {
public:
    // Beyond this many of a size, the host waits for the stream.
    static constexpr std::size_t buffers_a_size = 64;

    Staging(Device& device, Stream& stream) : device_(&device), stream_(&stream) {}
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging();  // the stream has finished

    // `use(void*)` fills the buffer, and gives the stream the work that reads it.
    template <typename Use>
    void lend(std::size_t bytes, Use use) {
        Buffer& buffer = take(bytes);
        use(buffer.memory);
        stream_->record(*buffer.read);
    }

private:
    struct Buffer {
        void* memory;
        std::unique_ptr<Event> read;
    };

    // One allocation for all buffers of a size, since pinning memory stalls a GPU.
    struct Slab {
        std::byte* memory = nullptr;
        std::deque<Buffer> buffers;  // in the order that they were lent
    };

    Buffer& take(std::size_t bytes);

    Device* device_;
    Stream* stream_;
    std::map<std::size_t, Slab> slabs_;
};

}  // namespace regress
