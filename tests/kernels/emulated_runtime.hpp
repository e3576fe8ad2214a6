// A runtime with CUDA's shape that runs on the host, under the same back end as the real ones. It is as
// unforgiving as a GPU may be: work runs as late as is allowed, threads run last to first, kernels load
// lazily, and a call with the wrong kind of memory or the wrong device fails. Its clock counts work, not
// time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/device.hpp"

namespace regress::emulation {

// Device 0 has small blocks, to be quick. Device 1 has blocks of a real size.
inline constexpr int device_count = 2;

inline constexpr double launch_seconds = 10e-6;
inline constexpr double copy_seconds = 1e-6;
inline constexpr std::size_t queue_depth = 1024;

struct Totals {
    std::size_t calls = 0;  // that can fail
    std::size_t launches = 0;
    std::size_t copies = 0;
    std::size_t lazy_loads = 0;
    std::size_t allocations = 0;
    std::size_t live_allocations = 0;
    kernels::Grid last_grid;
};

Totals totals();

// The call after this many more fails. A negative count cancels that.
void fail_after(std::int64_t calls);

BackEnd& back_end();

using Entry = void (*)(const void* arguments, kernels::Grid grid);

struct Function {
    Entry entry;
    std::size_t argument_bytes;
};

// NOLINTBEGIN(readability-identifier-naming): these are the runtime's names
enum Error_t : std::uint8_t {
    Success = 0,
    ErrorNotReady = 1,
    ErrorInvalidValue = 2,
    ErrorInvalidDevice = 3,
    ErrorInjected = 4,
    ErrorInsufficientDriver = 35
};
enum MemcpyKind : std::uint8_t { MemcpyHostToDevice, MemcpyDeviceToHost, MemcpyDeviceToDevice };

inline constexpr unsigned EventDisableTiming = 2;
inline constexpr unsigned StreamNonBlocking = 1;

struct dim3 {
    explicit dim3(unsigned across, unsigned down = 1) : x(across), y(down) {}
    unsigned x;
    unsigned y;
};

struct FuncAttributes {};
using Stream_t = struct StreamState*;
using Event_t = struct EventState*;

const char* GetErrorName(Error_t error);
const char* GetErrorString(Error_t error);
Error_t GetLastError();
Error_t GetDeviceCount(int* count);
Error_t RuntimeGetVersion(int* version);
Error_t DriverGetVersion(int* version);
Error_t SetDevice(int index);
Error_t DeviceGetPCIBusId(char* text, int size, int index);
Error_t FuncGetAttributes(FuncAttributes* attributes, const void* function);

Error_t Malloc(void** memory, std::size_t bytes);
Error_t MallocHost(void** memory, std::size_t bytes);
Error_t Free(void* memory);
Error_t FreeHost(void* memory);

Error_t StreamCreateWithFlags(Stream_t* stream, unsigned flags);
Error_t StreamDestroy(Stream_t stream);
Error_t StreamSynchronize(Stream_t stream);
Error_t StreamAddCallback(Stream_t stream, void (*callback)(Stream_t, Error_t, void*), void* data,
                          unsigned flags);
Error_t MemcpyAsync(void* to, const void* from, std::size_t bytes, MemcpyKind kind, Stream_t stream);
Error_t LaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, std::size_t shared,
                     Stream_t stream);

Error_t EventCreateWithFlags(Event_t* event, unsigned flags);
Error_t EventDestroy(Event_t event);
Error_t EventRecord(Event_t event, Stream_t stream);
Error_t EventQuery(Event_t event);
Error_t EventSynchronize(Event_t event);
Error_t EventElapsedTime(float* milliseconds, Event_t start, Event_t stop);
// NOLINTEND(readability-identifier-naming)

kernels::Index most_lanes(int device);

}  // namespace regress::emulation
