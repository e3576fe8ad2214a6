#pragma once

// REGRESS_GPU(Name) is the runtime's word for it. It is defined under nvcc and hipcc, and under any compiler
// where the runtime's header was included first.
#if defined(REGRESS_GPU)
// The including file has brought a runtime of CUDA's shape.
#elif defined(__HIPCC__) || defined(HIP_INCLUDE_HIP_HIP_RUNTIME_API_H)
// Before the runtime, whose macro __noinline__ breaks this header of libstdc++ 12.
#include <memory>

#include <hip/hip_runtime.h>
#define REGRESS_GPU(name) hip##name
#define REGRESS_GPU_BACK_END "hip"
#define REGRESS_GPU_PROPERTIES hipDeviceProp_t
#elif defined(__CUDACC__) || defined(CUDART_VERSION)
#include <cuda_runtime_api.h>
#define REGRESS_GPU(name) cuda##name
#define REGRESS_GPU_BACK_END "cuda"
#define REGRESS_GPU_PROPERTIES cudaDeviceProp
#endif

#ifdef REGRESS_GPU

#include <array>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "amd_cache.hpp"
#include "health.hpp"
#include "runtime_facts.hpp"
#include "workload.hpp"

namespace regress::variants {

inline void check_gpu(REGRESS_GPU(Error_t) status, const char* action) {
    if (status != REGRESS_GPU(Success))
        throw std::runtime_error(std::string("cannot ") + action + ": " +
                                 REGRESS_GPU(GetErrorString)(status));
}

inline REGRESS_GPU_PROPERTIES properties_of_gpu(int index) {
    REGRESS_GPU_PROPERTIES properties{};
    check_gpu(REGRESS_GPU(GetDeviceProperties)(&properties, index), "read the device's properties");
    return properties;
}

inline BackEndInfo find_gpus() {
    BackEndInfo found{REGRESS_GPU_BACK_END};
    try {
        int count = 0;
        int driver = 0;
        const REGRESS_GPU(Error_t) status = REGRESS_GPU(GetDeviceCount)(&count);
        found.has_unfit_driver = REGRESS_GPU(DriverGetVersion)(&driver) == REGRESS_GPU(Success) &&
                                 is_of_an_unfit_driver(status, driver);
        check_gpu(status, "count the devices");
        for (int index = 0; index < count; ++index) {
            const auto properties = properties_of_gpu(index);
            found.models.emplace_back(std::data(properties.name));
        }
        if (count == 0) found.reason = "the runtime sees no device";
    } catch (const std::runtime_error& error) {
        found.reason = error.what();
    }
    return found;
}

// Its stream is ordered with the default one, and it waits for the whole device. So a kernel that was
// launched on another stream by mistake is still waited for.
class GpuQueue : public Queue {
public:
    explicit GpuQueue(int index) : name_(REGRESS_GPU_BACK_END ":" + std::to_string(index)) {
        check_gpu(REGRESS_GPU(SetDevice)(index), "select the device");
        const REGRESS_GPU_PROPERTIES properties = properties_of_gpu(index);
        const auto l2_bytes = static_cast<std::size_t>(properties.l2CacheSize);
        const bool is_amd = std::string_view(REGRESS_GPU_BACK_END) == "hip";
        flush_bytes_ =
            2 * (is_amd ? amd_last_level_cache_bytes(l2_bytes, properties.totalGlobalMem) : l2_bytes);
        check_gpu(REGRESS_GPU(StreamCreateWithFlags)(&stream_, REGRESS_GPU(StreamDefault)),
                  "create a stream");
        for (REGRESS_GPU(Event_t) * event : {&start_, &stop_})
            check_gpu(REGRESS_GPU(EventCreateWithFlags)(event, timing_event_flags), "create an event");
        std::array<char, 32> address{};
        check_gpu(REGRESS_GPU(DeviceGetPCIBusId)(address.data(), static_cast<int>(address.size()), index),
                  "read the bus address");
        health_ = health_of(REGRESS_GPU_BACK_END, address.data());
    }
    GpuQueue(const GpuQueue&) = delete;
    GpuQueue& operator=(const GpuQueue&) = delete;

    // These fail only after an error that was reported already.
    ~GpuQueue() override {
        static_cast<void>(REGRESS_GPU(StreamSynchronize)(stream_));
        if (flush_buffer_ != nullptr) static_cast<void>(REGRESS_GPU(Free)(flush_buffer_));
        for (REGRESS_GPU(Event_t) event : {start_, stop_})
            static_cast<void>(REGRESS_GPU(EventDestroy)(event));
        static_cast<void>(REGRESS_GPU(StreamDestroy)(stream_));
    }

    [[nodiscard]] bool is_host() const override { return false; }
    [[nodiscard]] void* native_handle() const override { return stream_; }

    void add_remarks(Reading& reading) const override { health_().add_to(reading, name_); }

    // A launch that was refused leaves its error, and would otherwise look very quick.
    void finish() override {
        check_gpu(REGRESS_GPU(GetLastError)(), "launch a kernel");
        check_gpu(REGRESS_GPU(DeviceSynchronize)(), "finish the device's work");
    }

    void flush_cache() override {
        if (flush_buffer_ == nullptr)
            check_gpu(REGRESS_GPU(Malloc)(&flush_buffer_, flush_bytes_),
                      "allocate a buffer to flush the cache");
        check_gpu(REGRESS_GPU(MemsetAsync)(flush_buffer_, 1, flush_bytes_, stream_), "flush the cache");
    }

    void call(std::function<void()> function) override {
        using Function = std::function<void()>;
        auto held = std::make_unique<Function>(std::move(function));
        const auto call_once = [](REGRESS_GPU(Stream_t), REGRESS_GPU(Error_t), void* data) {
            (*std::unique_ptr<Function>(static_cast<Function*>(data)))();
        };
        check_gpu(REGRESS_GPU(StreamAddCallback)(stream_, call_once, held.get(), 0), "add a callback");
        [[maybe_unused]] const Function* owned_by_the_callback = held.release();
    }

    void record_start() override { check_gpu(REGRESS_GPU(EventRecord)(start_, stream_), "record an event"); }
    void record_stop() override { check_gpu(REGRESS_GPU(EventRecord)(stop_, stream_), "record an event"); }

    double seconds_from_start_to_stop() override {
        float milliseconds = 0;
        check_gpu(REGRESS_GPU(EventElapsedTime)(&milliseconds, start_, stop_),
                  "read the time between events");
        return static_cast<double>(milliseconds) / 1e3;
    }

private:
    std::string name_;
    HealthReader health_;
    REGRESS_GPU(Stream_t) stream_ {};
    REGRESS_GPU(Event_t) start_ {};
    REGRESS_GPU(Event_t) stop_ {};
    void* flush_buffer_ = nullptr;
    std::size_t flush_bytes_ = 0;
};

inline const bool has_gpu_runtime = [] {
    gpu_runtime() = GpuRuntime{REGRESS_GPU_BACK_END, find_gpus, [](int index) -> std::unique_ptr<Queue> {
                                   return std::make_unique<GpuQueue>(index);
                               }};
    return true;
}();

}  // namespace regress::variants

#endif
