#include "tests/kernels/emulated_runtime.hpp"

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

namespace regress::emulation {

struct StreamState {
    int device;
    std::mutex mutex;
    std::deque<std::function<void()>> waiting;
    std::size_t done = 0;
    double clock = 0;

    // Returns how many pieces of work there have been, this one included.
    std::size_t add(double seconds, std::function<void()> work) {
        const std::scoped_lock lock(mutex);
        if (waiting.size() == queue_depth) run_one();
        waiting.push_back(std::move(work));
        clock += seconds;
        return done + waiting.size();
    }

    void run_until(std::size_t count = SIZE_MAX) {
        const std::scoped_lock lock(mutex);
        while (done < count && !waiting.empty()) run_one();
    }

    void run_one() {
        waiting.front()();
        waiting.pop_front();
        ++done;
    }
};

struct EventState {
    int device;
    bool timed;
    std::shared_ptr<StreamState> stream;
    std::size_t place = 0;
    double time = 0;
};

namespace {

constexpr int pinned = -1;
constexpr int pageable = -2;

struct Allocation {
    std::size_t bytes;
    int owner;  // a device, or `pinned`
};

struct Runtime {
    std::mutex mutex;
    std::map<const std::byte*, Allocation> allocations;
    std::map<StreamState*, std::shared_ptr<StreamState>> streams;
    std::set<std::pair<int, const void*>> loaded;
    Totals totals;
    std::int64_t calls_to_failure = -1;
};

Runtime runtime;
thread_local int current_device = 0;

// A real runtime takes about a second to make its context. bench/gpu-check-emulated asks for the same here.
void wait_for_start() {
    if (const char* seconds = std::getenv("REGRESS_EMULATED_START_SECONDS"))
        std::this_thread::sleep_for(std::chrono::duration<double>(std::strtod(seconds, nullptr)));
}

bool fails_now() {
    const std::scoped_lock lock(runtime.mutex);
    ++runtime.totals.calls;
    return runtime.calls_to_failure-- == 0;
}

// These two need the runtime's lock.
int owner_of(const void* memory, std::size_t bytes) {
    const auto* const start = static_cast<const std::byte*>(memory);
    auto found = runtime.allocations.upper_bound(start);
    if (found == runtime.allocations.begin()) return pageable;
    --found;
    return start + bytes <= found->first + found->second.bytes ? found->second.owner : pageable;
}

void wait_for_device() {
    for (const auto& [stream, held] : runtime.streams) {
        if (stream->device == current_device) stream->run_until();
    }
}

Error_t allocate_for(int owner, void** memory, std::size_t bytes) {
    if (fails_now()) return ErrorInjected;
    if (posix_memalign(memory, 256, bytes) != 0) return ErrorInvalidValue;
    const std::scoped_lock lock(runtime.mutex);
    runtime.allocations[static_cast<std::byte*>(*memory)] = {bytes, owner};
    ++runtime.totals.allocations;
    return Success;
}

// It does not wait for the device, so memory that is released too early is a use after free.
Error_t release(void* memory, bool is_pinned) {
    const std::scoped_lock lock(runtime.mutex);
    const auto found = runtime.allocations.find(static_cast<std::byte*>(memory));
    if (found == runtime.allocations.end() || (found->second.owner == pinned) != is_pinned)
        return ErrorInvalidValue;
    runtime.allocations.erase(found);
    std::free(memory);
    return Success;
}

}  // namespace

Totals totals() {
    const std::scoped_lock lock(runtime.mutex);
    runtime.totals.live_allocations = runtime.allocations.size();
    return runtime.totals;
}

void fail_after(std::int64_t calls) {
    const std::scoped_lock lock(runtime.mutex);
    runtime.calls_to_failure = calls;
}

kernels::Index most_lanes(int device) {
    return device == 0 ? 8 : 1024;
}

// NOLINTBEGIN(readability-identifier-naming)
const char* GetErrorName(Error_t error) {
    constexpr std::array names{"Success", "ErrorNotReady", "ErrorInvalidValue", "ErrorInvalidDevice",
                               "ErrorInjected"};
    return error == ErrorInsufficientDriver ? "ErrorInsufficientDriver" : names.at(error);
}

const char* GetErrorString(Error_t /*error*/) {
    return "the emulation refused";
}

Error_t GetLastError() {
    return Success;
}

Error_t RuntimeGetVersion(int* version) {
    *version = 12040;
    return Success;
}

Error_t DriverGetVersion(int* version) {
    *version = 50221153;
    return Success;
}

Error_t GetDeviceCount(int* count) {
    if (std::getenv("REGRESS_EMULATED_OLD_DRIVER") != nullptr) return ErrorInsufficientDriver;
    *count = device_count;
    return Success;
}

Error_t SetDevice(int index) {
    if (index < 0 || index >= device_count) return ErrorInvalidDevice;
    static std::once_flag started;
    std::call_once(started, wait_for_start);
    current_device = index;
    return Success;
}

Error_t DeviceGetPCIBusId(char* text, int size, int index) {
    std::snprintf(text, size, "0000:%02x:00.0", index);
    return fails_now() ? ErrorInjected : Success;
}

Error_t FuncGetAttributes(FuncAttributes* /*attributes*/, const void* function) {
    if (fails_now()) return ErrorInjected;
    const std::scoped_lock lock(runtime.mutex);
    runtime.loaded.emplace(current_device, function);
    return Success;
}

Error_t Malloc(void** memory, std::size_t bytes) {
    return allocate_for(current_device, memory, bytes);
}

Error_t MallocHost(void** memory, std::size_t bytes) {
    return allocate_for(pinned, memory, bytes);
}

Error_t Free(void* memory) {
    return release(memory, false);
}

Error_t FreeHost(void* memory) {
    return release(memory, true);
}

Error_t StreamCreateWithFlags(Stream_t* stream, unsigned /*flags*/) {
    if (fails_now()) return ErrorInjected;
    const auto state = std::make_shared<StreamState>();
    state->device = current_device;
    const std::scoped_lock lock(runtime.mutex);
    runtime.streams[*stream = state.get()] = state;
    return Success;
}

Error_t StreamDestroy(Stream_t stream) {
    const std::scoped_lock lock(runtime.mutex);
    runtime.streams.erase(stream);
    return Success;
}

Error_t StreamSynchronize(Stream_t stream) {
    stream->run_until();
    return Success;
}

Error_t StreamAddCallback(Stream_t stream, void (*callback)(Stream_t, Error_t, void*), void* data,
                          unsigned /*flags*/) {
    if (fails_now()) return ErrorInjected;
    stream->add(0, [=] { callback(stream, Success, data); });
    return Success;
}

Error_t MemcpyAsync(void* to, const void* from, std::size_t bytes, MemcpyKind kind, Stream_t stream) {
    if (fails_now()) return ErrorInjected;
    const std::scoped_lock lock(runtime.mutex);
    const auto fits = [&](const void* memory, bool on_host) {
        return on_host ? owner_of(memory, bytes) < 0 : owner_of(memory, bytes) == stream->device;
    };
    if (!fits(to, kind == MemcpyDeviceToHost) || !fits(from, kind == MemcpyHostToDevice))
        return ErrorInvalidValue;
    ++runtime.totals.copies;
    stream->add(copy_seconds, [=] { std::memcpy(to, from, bytes); });
    return Success;
}

Error_t LaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, std::size_t /*shared*/,
                     Stream_t stream) {
    if (fails_now()) return ErrorInjected;
    if (stream->device != current_device) return ErrorInvalidDevice;
    if (grid.x == 0 || grid.y == 0 || grid.y > kernels::most_rows || block.x == 0 ||
        block.x > most_lanes(current_device))
        return ErrorInvalidValue;
    const std::scoped_lock lock(runtime.mutex);
    if (runtime.loaded.emplace(current_device, function).second) {
        ++runtime.totals.lazy_loads;
        wait_for_device();
    }
    ++runtime.totals.launches;
    const Function kernel = *static_cast<const Function*>(function);
    const auto* const bytes = static_cast<const std::byte*>(arguments[0]);
    runtime.totals.last_grid = {grid.x, block.x, grid.y};
    stream->add(launch_seconds, [kernel, copied = std::vector(bytes, bytes + kernel.argument_bytes),
                                 shape = runtime.totals.last_grid] { kernel.entry(copied.data(), shape); });
    return Success;
}

Error_t EventCreateWithFlags(Event_t* event, unsigned flags) {
    if (fails_now()) return ErrorInjected;
    *event = new EventState{current_device, flags != EventDisableTiming};
    return Success;
}

Error_t EventDestroy(Event_t event) {
    delete event;
    return Success;
}

Error_t EventRecord(Event_t event, Stream_t stream) {
    if (fails_now()) return ErrorInjected;
    if (event->device != stream->device) return ErrorInvalidDevice;
    const std::scoped_lock lock(runtime.mutex);
    event->stream = runtime.streams.at(stream);
    event->place = stream->add(0, [] {});
    event->time = stream->clock;
    return Success;
}

Error_t EventQuery(Event_t event) {
    if (fails_now()) return ErrorInjected;
    return !event->stream || event->stream->done >= event->place ? Success : ErrorNotReady;
}

Error_t EventSynchronize(Event_t event) {
    if (fails_now()) return ErrorInjected;
    if (event->stream) event->stream->run_until(event->place);
    return Success;
}

Error_t EventElapsedTime(float* milliseconds, Event_t start, Event_t stop) {
    for (Event_t event : {start, stop}) {
        if (!event->timed || !event->stream) return ErrorInvalidValue;
        if (const Error_t status = EventQuery(event); status != Success) return status;
    }
    *milliseconds = static_cast<float>(1e3 * (stop->time - start->time));
    return Success;
}
// NOLINTEND(readability-identifier-naming)

}  // namespace regress::emulation
