#include "kernels/cpu/device.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>

#include "kernels/cpu/queue.hpp"
#include "util/errors.hpp"

namespace regress::cpu {
namespace {

class CpuDevice : public Device {
public:
    CpuDevice(std::size_t threads, Vectors vectors, std::size_t cache_bytes)
        : vectors_(vectors),
          facts_{.multiprocessors = static_cast<kernels::Index>(threads),
                 .most_lanes = 1024,
                 .cache_bytes = cache_bytes,
                 .is_host = true} {}

    [[nodiscard]] const DeviceFacts& facts() const override { return facts_; }

    // Aligned by hand: glibc's aligned allocation often passes over a block just freed, and grows the heap.
    void* allocate(std::size_t bytes, Memory /*kind*/) override {
        constexpr std::size_t line = 64;
        auto* const block = static_cast<unsigned char*>(std::malloc(bytes + line));
        if (block == nullptr) throw Failure(fmt::format("cannot allocate {} bytes: out of memory", bytes));
        const std::size_t padding = line - reinterpret_cast<std::uintptr_t>(block) % line;
        block[padding - 1] = static_cast<unsigned char>(padding);
        return block + padding;
    }

    void release(void* memory, Memory /*kind*/) noexcept override {
        auto* const aligned = static_cast<unsigned char*>(memory);
        std::free(aligned - aligned[-1]);
    }

    std::unique_ptr<Stream> make_stream() override {
        auto processor = std::make_unique<Processor>();
        processor->threads = facts_.multiprocessors;
        processor->vectors = vectors_;
        processor->cache_bytes = facts_.cache_bytes;
        return make_queue(std::move(processor), uploads_);
    }

    std::unique_ptr<Event> make_event(Timed timed) override { return make_queue_event(timed); }

private:
    Vectors vectors_;
    DeviceFacts facts_;
    UploadEngine uploads_;
};

}  // namespace

// sysconf may give the sum over all of a socket's caches, of which a core reaches one.
std::size_t read_cache_bytes() {
    std::size_t largest = 0;
    for (int index = 0;; ++index) {
        std::size_t kibibytes = 0;
        if (!(std::ifstream(fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}/size", index)) >>
              kibibytes))
            break;
        largest = std::max(largest, kibibytes << 10U);
    }
    constexpr std::size_t usual = 32 << 20;
    return largest > 0 ? largest : usual;
}

Vectors best_vectors() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return Vectors::avx2;
#endif
    return Vectors::baseline;
}

std::unique_ptr<Device> make_device(std::size_t threads, Vectors vectors, std::size_t cache_bytes) {
    return std::make_unique<CpuDevice>(threads, vectors, cache_bytes);
}

}  // namespace regress::cpu
