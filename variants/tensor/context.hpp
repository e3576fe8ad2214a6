#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "kernels/device.hpp"
#include "variants/tensor/staging.hpp"

namespace regress {

// `cached` memory returns to a cache, and is lent again at once: the stream keeps its uses in order.
// `fresh` memory comes from the device, and going back there waits for the stream.
enum class Allocation : std::uint8_t { cached, fresh };

// A device as variants use it: with one stream, and its memory. It outlives its tensors.
class Context {
public:
    explicit Context(std::unique_ptr<Device> device);
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context();

    [[nodiscard]] Device& device() const { return *device_; }
    [[nodiscard]] const DeviceFacts& facts() const { return *facts_; }
    [[nodiscard]] Stream& stream() const { return *stream_; }
    Staging& staging() { return staging_; }

    // Null for no bytes.
    std::shared_ptr<void> allocate(std::size_t bytes, Allocation allocation = Allocation::cached);

    // While on, new memory holds NaNs, so that a result left by an earlier call cannot pass a check.
    void poison_new_memory(bool on) { poison_ = on; }

    // Evicts everything from the device's last cache.
    void flush_cache();

private:
    void fill(void* memory, std::size_t bytes, float value);
    void finish_quietly() noexcept;

    std::unique_ptr<Device> device_;
    const DeviceFacts* facts_;
    std::unique_ptr<Stream> stream_;
    Staging staging_;
    std::unordered_map<std::size_t, std::vector<void*>> unused_;  // by size
    std::shared_ptr<void> flush_buffer_;
    bool poison_ = false;
};

}  // namespace regress
