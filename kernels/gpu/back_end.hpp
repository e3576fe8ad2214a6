// The back end for any runtime with CUDA's shape. The file that includes this has included its runtime, and
// defined GPU(Name) as that runtime's word for it: cudaName or hipName.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "kernels/module.hpp"
#include "regress/variants/runtime_facts.hpp"
#include "util/failure.hpp"

namespace regress::gpu {

// What the runtimes do not spell alike, which the including file defines.
DeviceFacts read_facts(int index);
GPU(Error_t) allocate_pinned(void** memory, std::size_t bytes);
GPU(Error_t) release_pinned(void* memory);
const void* entry_of(std::size_t kernel);

inline void check(GPU(Error_t) status, const char* action) {
    if (status == GPU(Success)) return;
    static_cast<void>(GPU(GetLastError)());  // or the next launch would report it again
    const std::string name = GPU(GetErrorName)(status);
    const std::string meaning = GPU(GetErrorString)(status);
    throw Failure(std::string("cannot ") + action + ": " +
                  (meaning == name ? name : meaning + " (" + name + ")"));
}

// The runtime keeps a current device for each thread.
inline void make_current(int index) {
    thread_local int current = -1;
    if (current != index) check(GPU(SetDevice)(index), "select the device");
    current = index;
}

class GpuEvent : public Event {
public:
    explicit GpuEvent(Timed timed) {
        check(GPU(EventCreateWithFlags)(
                  &event_, timed == Timed::yes ? variants::timing_event_flags : GPU(EventDisableTiming)),
              "create an event");
    }
    ~GpuEvent() override { static_cast<void>(GPU(EventDestroy)(event_)); }

    bool reached() override {
        const GPU(Error_t) status = GPU(EventQuery)(event_);
        if (status == GPU(ErrorNotReady)) return false;
        check(status, "query an event");
        return true;
    }

    void wait() override { check(GPU(EventSynchronize)(event_), "wait for an event"); }

    double seconds_since(Event& earlier) override {
        float milliseconds = 0;
        check(GPU(EventElapsedTime)(&milliseconds, static_cast<GpuEvent&>(earlier).event_, event_),
              "read the time between events");
        return milliseconds / 1e3;
    }

    [[nodiscard]] GPU(Event_t) handle() const { return event_; }

private:
    GPU(Event_t) event_ {};
};

class GpuStream : public Stream {
public:
    explicit GpuStream(int device) : device_(device) {
        check(GPU(StreamCreateWithFlags)(&stream_, GPU(StreamNonBlocking)), "create a stream");
    }
    ~GpuStream() override {
        static_cast<void>(GPU(StreamSynchronize)(stream_));
        static_cast<void>(GPU(StreamDestroy)(stream_));
    }

    void copy(void* to, const void* from, std::size_t bytes, Direction direction) override {
        constexpr std::array kinds{GPU(MemcpyHostToDevice), GPU(MemcpyDeviceToHost),
                                   GPU(MemcpyDeviceToDevice)};
        if (bytes == 0) return;
        check(GPU(MemcpyAsync)(to, from, bytes, kinds.at(static_cast<std::size_t>(direction)), current()),
              "copy");
    }

    void launch(std::size_t kernel, const void* arguments, kernels::Grid grid) override {
        void* only_argument = const_cast<void*>(arguments);
        check(GPU(LaunchKernel)(entry_of(kernel), dim3(grid.blocks, grid.rows), dim3(grid.lanes),
                                &only_argument, 0, current()),
              "launch a kernel");
    }

    void record(Event& event) override {
        check(GPU(EventRecord)(static_cast<GpuEvent&>(event).handle(), current()), "record an event");
    }

    void call(std::function<void()> function) override {
        using Function = std::function<void()>;
        auto held = std::make_unique<Function>(std::move(function));
        const auto call_once = [](GPU(Stream_t), GPU(Error_t), void* data) {
            (*std::unique_ptr<Function>(static_cast<Function*>(data)))();
        };
        check(GPU(StreamAddCallback)(current(), call_once, held.get(), 0), "add a callback");
        [[maybe_unused]] const Function* owned_by_the_callback = held.release();
    }

    void finish() override { check(GPU(StreamSynchronize)(current()), "finish the stream's work"); }

    [[nodiscard]] void* native_handle() const override { return stream_; }

private:
    [[nodiscard]] GPU(Stream_t) current() const {
        make_current(device_);
        return stream_;
    }

    int device_;
    GPU(Stream_t) stream_ {};
};

class GpuDevice : public Device {
public:
    explicit GpuDevice(int index) : index_(index) {
        make_current(index);
        facts_ = read_facts(index);
        // A kernel that is loaded at its first launch waits for the device, which timing may be holding.
        for (std::size_t kernel = 0; kernel < kernels::kernel_count; ++kernel) {
            GPU(FuncAttributes) attributes{};
            check(GPU(FuncGetAttributes)(&attributes, entry_of(kernel)), "load the kernels for this device");
        }
    }

    [[nodiscard]] const DeviceFacts& facts() const override { return facts_; }

    void* allocate(std::size_t bytes, Memory kind) override {
        make_current(index_);
        void* memory = nullptr;
        check(kind == Memory::pinned ? allocate_pinned(&memory, bytes) : GPU(Malloc)(&memory, bytes),
              ("allocate " + std::to_string(bytes) + " bytes").c_str());
        return memory;
    }

    // This fails only after an error that every later call repeats.
    void release(void* memory, Memory kind) noexcept override {
        static_cast<void>(kind == Memory::pinned ? release_pinned(memory) : GPU(Free)(memory));
    }

    std::unique_ptr<Stream> make_stream() override {
        make_current(index_);
        return std::make_unique<GpuStream>(index_);
    }

    std::unique_ptr<Event> make_event(Timed timed) override {
        make_current(index_);
        return std::make_unique<GpuEvent>(timed);
    }

private:
    int index_;
    DeviceFacts facts_;
};

class GpuBackEnd : public BackEnd {
public:
    int count_devices() override {
        int count = 0;  // without a driver, the runtime leaves it unwritten
        const GPU(Error_t) status = GPU(GetDeviceCount)(&count);
        if (int driver = 0;
            GPU(DriverGetVersion)(&driver) == GPU(Success) && variants::is_of_an_unfit_driver(status, driver))
            throw UnusableDriver(std::string(GPU(GetErrorString)(status)) + " (" + versions() + ")");
        check(status, "count the devices");
        if (count == 0) throw Failure("the runtime sees no device");
        return count;
    }

    std::string model(int index) override { return read_facts(index).model; }

    std::string versions() override {
        int runtime = 0;
        int driver = 0;
        if (GPU(RuntimeGetVersion)(&runtime) != GPU(Success)) runtime = 0;
        if (GPU(DriverGetVersion)(&driver) != GPU(Success)) driver = 0;
        return "runtime " + variants::version_text(runtime) + ", driver " + variants::version_text(driver);
    }

    std::unique_ptr<Device> open(int index) override { return std::make_unique<GpuDevice>(index); }
};

inline BackEnd* back_end_for(std::uint64_t signature) {
    static GpuBackEnd back_end;
    return signature == module_signature() ? &back_end : nullptr;
}

// From the runtime's structure of properties.
template <typename Properties>
DeviceFacts facts_from(const Properties& properties, int index) {
    std::array<char, 32> address{};
    check(GPU(DeviceGetPCIBusId)(address.data(), static_cast<int>(address.size()), index),
          "read the bus address");
    return {std::data(properties.name), address.data(),
            static_cast<kernels::Index>(properties.multiProcessorCount),
            static_cast<kernels::Index>(properties.maxThreadsPerBlock),
            static_cast<std::size_t>(properties.l2CacheSize)};
}

}  // namespace regress::gpu
