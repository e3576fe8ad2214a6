#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "kernels/cpu/thread_pool.hpp"
#include "variants/family.hpp"
#include "variants/timing/batches.hpp"

namespace regress {

// `cold` flushes the device's last cache before every call.
enum class CacheState : std::uint8_t { hot, cold };

// Runs and times the variants of one case, on one device or on several at once.
class VariantTimer {
public:
    using Prepare = std::function<Workloads(Context&)>;

    VariantTimer(std::vector<std::unique_ptr<Device>> devices, const Prepare& prepare, CacheState cache,
                 bool has_background = false);

    // Throws Failure unless its result is right on every device. That is checked once for each choice.
    void add(const measure::Choice& choice);

    // Leaves the case's inputs, for other variants.
    void remove_all() { variants_.clear(); }

    [[nodiscard]] bool is_on_host() const { return states_.front().context->facts().is_host; }

    // A call of each variant as the host sees it, from asking for the work to its end.
    std::vector<Seconds> time_end_to_end();

    // Untimed, for whoever counts the whole process.
    void make_calls(std::size_t calls);

    struct DeviceTime {
        double seconds = 0;
        bool has_gaps = false;  // the work could not be queued ahead, so the device also waited for the host
    };

    // A call of each between events on the device; with several, on the slowest.
    std::vector<DeviceTime> time_on_device(std::chrono::milliseconds timeout = std::chrono::milliseconds(50));

    Values counters(std::size_t variant) { return variants_.at(variant).workloads.front()->counters(); }

private:
    struct DeviceState {
        std::unique_ptr<Context> context;
        Workloads workloads;
        std::unique_ptr<Event> start;
        std::unique_ptr<Event> stop;
    };

    struct TimedVariant {
        std::vector<std::unique_ptr<Workload>> workloads;  // one for each device
        std::size_t calls_queued_ahead;                    // none: it cannot be queued ahead
    };

    std::vector<Seconds> time_each(bool is_on_device,
                                   const std::function<Seconds(TimedVariant&, std::size_t)>& batch);
    Seconds host_batch(TimedVariant& variant, std::size_t calls);
    Seconds device_batch(TimedVariant& variant, std::size_t calls, std::chrono::milliseconds timeout);
    void flush_caches();
    void raise_clocks();

    std::vector<DeviceState> states_;
    std::vector<TimedVariant> variants_;
    std::vector<measure::Choice> checked_;
    bool is_warm_ = false;
    CacheState cache_;
    bool has_background_;
    cpu::ThreadPool drivers_;  // a thread for each device
};

}  // namespace regress
