#include "variants/timing/variant_timer.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <ctime>
#include <optional>
#include <utility>

#include "measure/runner.hpp"
#include "variants/timing/stream_blocker.hpp"

namespace regress {
namespace {

// Enough to spread the cost of the two events, and few enough for a device's queue.
constexpr std::size_t most_calls_queued_ahead = 16;

// For an idle GPU to raise its clocks.
constexpr double warm_up_seconds = 0.02;

// For a profiler to get some hundred samples.
constexpr double profiled_batch_seconds = 0.008;

double seconds_on(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

double wall_clock() {
    return seconds_on(CLOCK_MONOTONIC);
}

}  // namespace

VariantTimer::VariantTimer(std::vector<std::unique_ptr<Device>> devices, const Prepare& prepare,
                           CacheState cache, bool has_background)
    : cache_(cache), has_background_(has_background) {
    for (std::unique_ptr<Device>& device : devices) {
        DeviceState& state = states_.emplace_back(DeviceState{std::make_unique<Context>(std::move(device))});
        state.workloads = prepare(*state.context);
        state.start = state.context->device().make_event(Timed::yes);
        state.stop = state.context->device().make_event(Timed::yes);
    }
}

void VariantTimer::add(const measure::Choice& choice) {
    // On the host, queueing and running are one thread's work: there is nothing to hold.
    TimedVariant variant{.calls_queued_ahead = is_on_host() ? 0 : most_calls_queued_ahead};
    const bool is_checked = std::ranges::count(checked_, choice) > 0;
    for (const DeviceState& state : states_) {
        Workload& workload = *variant.workloads.emplace_back(state.workloads(choice));
        if (is_checked) continue;
        state.context->poison_new_memory(true);
        workload.check();
        state.context->poison_new_memory(false);
    }
    if (!is_checked) checked_.push_back(choice);
    variants_.push_back(std::move(variant));
}

// With work of its own, since one call of a variant may last far longer than a GPU needs.
void VariantTimer::raise_clocks() {
    if (is_on_host() || std::exchange(is_warm_, true)) return;
    for (const double start = wall_clock(); wall_clock() - start < warm_up_seconds;) flush_caches();
}

std::vector<Seconds> VariantTimer::time_end_to_end() {
    raise_clocks();
    return time_each(false,
                     [&](TimedVariant& variant, std::size_t calls) { return host_batch(variant, calls); });
}

void VariantTimer::make_calls(std::size_t calls) {
    for (TimedVariant& variant : variants_) host_batch(variant, calls);
}

std::vector<VariantTimer::DeviceTime> VariantTimer::time_on_device(std::chrono::milliseconds timeout) {
    const std::vector<Seconds> times = time_each(true, [&](TimedVariant& variant, std::size_t calls) {
        return device_batch(variant, calls, timeout);
    });
    std::vector<DeviceTime> device_times;
    device_times.reserve(times.size());
    for (std::size_t i = 0; i < times.size(); ++i)
        device_times.push_back({times[i].elapsed, variants_[i].calls_queued_ahead == 0});
    return device_times;
}

std::vector<Seconds> VariantTimer::time_each(
    bool is_on_device, const std::function<Seconds(TimedVariant&, std::size_t)>& batch) {
    std::vector<Batch> batches;
    batches.reserve(variants_.size());
    for (TimedVariant& variant : variants_) {
        batches.emplace_back([&](std::size_t calls) {
            for (const auto& workload : variant.workloads) workload->set_background(true);
            const Seconds taken = batch(variant, calls);
            for (const auto& workload : variant.workloads) workload->set_background(false);
            return taken;
        });
    }
    const bool waits = has_background_ || states_.size() > 1 || !is_on_host();
    double when_hot = waits ? lasting_batch_seconds : brief_batch_seconds;
    if (std::getenv(measure::profiling_variable) != nullptr) when_hot = profiled_batch_seconds;
    // On a GPU one worker takes many samples, so another sample costs little.
    const Batching batching{.batch_seconds = cache_ == CacheState::cold ? 0 : when_hot,
                            .enough_seconds = is_on_host() ? 0.05 : 0.01,
                            .is_on_device = is_on_device};
    return time_calls(batches, batching, wall_clock);
}

Seconds VariantTimer::host_batch(TimedVariant& variant, std::size_t calls) {
    const cpu::ThreadPool::Work work = [&](std::size_t state) {
        variant.workloads[state]->run(calls);
        states_[state].context->stream().finish();
    };
    if (cache_ == CacheState::cold) flush_caches();
    // The CPU clock is a system call, so it stands outside the other.
    const double cpu_start = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    const double start = wall_clock();
    drivers_.run(states_.size(), work);
    const double end = wall_clock();
    return {end - start, seconds_on(CLOCK_PROCESS_CPUTIME_ID) - cpu_start};
}

Seconds VariantTimer::device_batch(TimedVariant& variant, std::size_t calls,
                                   std::chrono::milliseconds timeout) {
    Seconds total;
    while (calls > 0) {
        const bool blocked = variant.calls_queued_ahead > 0;
        const std::size_t now = blocked ? std::min(calls, variant.calls_queued_ahead) : calls;
        std::atomic<bool> timed_out = false;
        if (cache_ == CacheState::cold) flush_caches();
        drivers_.run(states_.size(), [&](std::size_t index) {
            const DeviceState& state = states_[index];
            Stream& stream = state.context->stream();
            std::optional<StreamBlocker> blocker;
            if (blocked) blocker.emplace(stream, timeout);
            stream.record(*state.start);
            variant.workloads[index]->run(now);
            stream.record(*state.stop);
            if (blocker && !blocker->open()) timed_out = true;
            stream.finish();
        });
        if (timed_out) {
            variant.calls_queued_ahead = now / 2;  // and that time is thrown away
            continue;
        }
        double slowest = 0;
        for (const DeviceState& state : states_)
            slowest = std::max(slowest, state.stop->seconds_since(*state.start));
        total.elapsed += slowest;
        calls -= now;
    }
    return total;
}

void VariantTimer::flush_caches() {
    drivers_.run(states_.size(), [&](std::size_t state) {
        states_[state].context->flush_cache();
        states_[state].context->stream().finish();
    });
}

}  // namespace regress
