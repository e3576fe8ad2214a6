// The interface to every back end. A call that goes wrong throws Failure, with the runtime's reason.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "kernels/thread.hpp"
#include "util/interface.hpp"

namespace regress {

// A moment in a stream. One that was never recorded counts as reached.
class Event : public Interface {
public:
    virtual bool reached() = 0;
    virtual void wait() = 0;

    // Both are timed, and have been reached.
    virtual double seconds_since(Event& earlier) = 0;
};

enum class Direction : std::uint8_t { to_device, to_host, within_device };

// Work that runs in order, some time after it is asked for. The memory that it names must stay as it is
// until then.
class Stream : public Interface {
public:
    virtual void copy(void* to, const void* from, std::size_t bytes, Direction direction) = 0;

    // The arguments are copied at once. kernels/launch.hpp has the typed form.
    virtual void launch(std::size_t kernel, const void* arguments, kernels::Grid grid) = 0;

    virtual void record(Event& event) = 0;

    // Calls a function on the host, which holds up later work until it returns. It may not use the device.
    virtual void call(std::function<void()> function) = 0;

    // Returns when all the work has been done.
    virtual void finish() = 0;

    // The runtime's own stream, such as a cudaStream_t, for work that another library queues. Null on the
    // CPU.
    [[nodiscard]] virtual void* native_handle() const { return nullptr; }
};

struct DeviceFacts {
    std::string model;
    std::string bus_address;  // PCI, such as 0000:3b:00.0
    kernels::Index multiprocessors = 1;
    kernels::Index most_lanes = 1;  // threads in a block
    std::size_t cache_bytes = 0;    // of the last level, or more
    bool is_host = false;           // its kernels run on our own threads, and read our memory
};

enum class Memory : std::uint8_t { device, pinned };
enum class Timed : std::uint8_t { no, yes };

// Outlives its memory, streams and events.
class Device : public Interface {
public:
    [[nodiscard]] virtual const DeviceFacts& facts() const = 0;

    // At least one byte, aligned to at least 64. Release it only when no stream has work left on it.
    virtual void* allocate(std::size_t bytes, Memory kind) = 0;
    virtual void release(void* memory, Memory kind) noexcept = 0;

    virtual std::unique_ptr<Stream> make_stream() = 0;
    virtual std::unique_ptr<Event> make_event(Timed timed) = 0;
};

class BackEnd : public Interface {
public:
    // One or more.
    virtual int count_devices() = 0;
    virtual std::string model(int index) = 0;
    virtual std::string versions() = 0;  // of the runtime and the driver, also where there is no device
    virtual std::unique_ptr<Device> open(int index) = 0;
};

}  // namespace regress
