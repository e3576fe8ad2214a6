#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog.hpp"
#include "protocol.hpp"

// What a worker needs of a family. Suite::family() fills these in for plain functions. A family with devices
// or memory of its own kind, as those of regress itself, fills them in directly.
namespace regress {

// Makes the compiler believe that the value, and all that it points to, is read.
template <typename Value>
void keep(const Value& value) {
    asm volatile("" : : "r"(std::addressof(value)) : "memory");
}

}  // namespace regress

namespace regress::variants {

// One variant on one case, with its inputs ready.
class Workload {
public:
    Workload() = default;
    Workload(const Workload&) = delete;
    Workload& operator=(const Workload&) = delete;
    virtual ~Workload() = default;

    // Throws unless the variant gives the right result.
    virtual void check() = 0;
    // The work that is timed. It passes its results to `keep`, and may leave work in its queue.
    virtual void run(std::size_t calls) = 0;
    // Whether each call uses its input up. Then `make_inputs` comes before each `run`, untimed.
    [[nodiscard]] virtual bool needs_fresh_inputs() const { return false; }
    virtual void make_inputs(std::size_t /*calls*/) {}
    // Untimed, around each batch: starts and stops whatever goes on beside the work.
    virtual void set_background(bool /*on*/) {}
    // A value for each of the family's counters.
    virtual std::map<std::string, double> counters() { return {}; }
    // A fingerprint of the result that was checked, or nothing.
    virtual std::string answer() { return {}; }
};

// A device's stream of work, as far as timing needs it.
class Queue {
public:
    Queue() = default;
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;
    virtual ~Queue() = default;

    // Whether the thread that queues the work also does it.
    [[nodiscard]] virtual bool is_host() const = 0;
    // Returns when all the work has been done.
    virtual void finish() = 0;
    // Evicts everything from the device's last cache.
    virtual void flush_cache() = 0;
    // Calls a function on the host, which holds up later work until it returns.
    virtual void call(std::function<void()> function) = 0;
    virtual void record_start() = 0;
    virtual void record_stop() = 0;
    // By the device's clock, once both have been reached.
    virtual double seconds_from_start_to_stop() = 0;
    // Around the check of a result.
    virtual void set_checking(bool /*on*/) {}
    // What the device says of itself after a sample.
    virtual void add_remarks(Reading& /*reading*/) const {}
    // The runtime's own stream, such as a cudaStream_t. Null on the CPU.
    [[nodiscard]] virtual void* native_handle() const { return nullptr; }
};

struct GpuRuntime {
    std::string back_end;
    BackEndInfo (*find)();
    std::unique_ptr<Queue> (*queue_on)(int index);
};

// Any source that is compiled for a GPU enters its runtime here, so main() may lie in another.
inline std::optional<GpuRuntime>& gpu_runtime() {
    static std::optional<GpuRuntime> runtime;
    return runtime;
}

// One case on its devices. Its workloads share its inputs, so that where those lie in memory favours none.
struct OpenCase {
    using Work = std::function<void(std::size_t queue)>;

    std::vector<std::unique_ptr<Queue>> queues;  // one for each device
    std::function<std::unique_ptr<Workload>(std::size_t queue, const Choice&)> workload_for;
    // With several queues, this does the work for all at once.
    std::function<void(const Work&)> on_every_queue = [](const Work& work) { work(0); };
    std::function<void(Reading&)> add_remarks = [](Reading& /*reading*/) {};
    double items = 1;  // that one call processes on one device
};

struct Definition {
    FamilyInfo info;
    std::function<OpenCase(std::size_t case_index, const Request&)> open = {};
};

}  // namespace regress::variants
