#include "variants/tensor/context.hpp"

#include <limits>

#include "kernels/launch.hpp"
#include "util/errors.hpp"

namespace regress {

Context::Context(std::unique_ptr<Device> device)
    : device_(std::move(device)),
      facts_(&device_->facts()),
      stream_(device_->make_stream()),
      staging_(*device_, *stream_) {}

Context::~Context() {
    flush_buffer_.reset();
    finish_quietly();
    for (const auto& [size, blocks] : unused_) {
        for (void* block : blocks) device_->release(block, Memory::device);
    }
}

std::shared_ptr<void> Context::allocate(std::size_t bytes, Allocation allocation) {
    if (bytes == 0) return nullptr;
    std::shared_ptr<void> memory;
    if (allocation == Allocation::fresh) {
        memory = {device_->allocate(bytes, Memory::device), [this](void* block) {
                      finish_quietly();
                      device_->release(block, Memory::device);
                  }};
    } else {
        std::vector<void*>& blocks = unused_[bytes];
        if (blocks.empty()) blocks.push_back(device_->allocate(bytes, Memory::device));
        void* const newest = blocks.back();
        blocks.pop_back();
        memory = {newest, [&blocks](void* block) { blocks.push_back(block); }};
    }
    if (poison_) fill(memory.get(), bytes, std::numeric_limits<float>::quiet_NaN());
    return memory;
}

void Context::flush_cache() {
    const std::size_t bytes = 2 * facts_->cache_bytes;
    if (!flush_buffer_) flush_buffer_ = allocate(bytes);
    // Not zero, which a compiler would hand to a memset that goes round the cache.
    fill(flush_buffer_.get(), bytes, 1);
}

void Context::fill(void* memory, std::size_t bytes, float value) {
    auto* const floats = static_cast<float*>(memory);
    const kernels::Index count = kernels::to_index(static_cast<std::int64_t>(bytes / sizeof(float)));
    kernels::launch(*stream_,
                    kernels::MapDense{{kernels::Formula::Kind::fill, value}, floats, floats, floats, count},
                    kernels::grid_for(*facts_, count));
}

void Context::finish_quietly() noexcept {
    try {
        stream_->finish();
    } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): a stream's next call fails in the same way
    }
}

}  // namespace regress
