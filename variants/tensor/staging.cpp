#include "variants/tensor/staging.hpp"

#include <algorithm>
#include <bit>

namespace regress {

Staging::~Staging() {
    for (auto& [size, slab] : slabs_) {
        if (slab.memory != nullptr) device_->release(slab.memory, Memory::pinned);
    }
}

Staging::Buffer& Staging::take(std::size_t bytes) {
    const std::size_t size = std::bit_ceil(std::max<std::size_t>(bytes, 1024));
    auto& [memory, buffers] = slabs_[size];
    if (memory == nullptr)
        memory = static_cast<std::byte*>(device_->allocate(buffers_a_size * size, Memory::pinned));
    if (buffers.empty() || !buffers.front().read->reached()) {
        if (buffers.size() < buffers_a_size)
            return buffers.emplace_back(
                Buffer{memory + buffers.size() * size, device_->make_event(Timed::no)});
        buffers.front().read->wait();
    }
    buffers.push_back(std::move(buffers.front()));
    buffers.pop_front();
    return buffers.back();
}

}  // namespace regress
