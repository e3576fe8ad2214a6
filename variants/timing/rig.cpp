#include "variants/timing/rig.hpp"

#include <algorithm>
#include <atomic>
#include <ctime>
#include <optional>
#include <utility>

#include "variants/timing/gate.hpp"

namespace regress {
namespace {

// Enough to spread the cost of the two events, and few enough for a device's queue.
constexpr std::size_t most_calls_a_gate = 16;

// For an idle GPU to raise its clocks.
constexpr double warm_up_seconds = 0.02;

double seconds_on(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

double wall_clock() {
    return seconds_on(CLOCK_MONOTONIC);
}

}  // namespace

Rig::Rig(std::vector<std::unique_ptr<Device>> devices, const Prepare& prepare, CacheState cache,
         bool has_background)
    : cache_(cache), has_background_(has_background) {
    for (std::unique_ptr<Device>& device : devices) {
        Station& station = stations_.emplace_back(Station{std::make_unique<Context>(std::move(device))});
        station.workloads = prepare(*station.context);
        station.start = station.context->device().make_event(Timed::yes);
        station.stop = station.context->device().make_event(Timed::yes);
    }
}

void Rig::add(const Choice& choice) {
    // On the host, queueing and running are one thread's work: there is nothing to hold.
    Contender contender{.calls_a_gate = is_on_host() ? 0 : most_calls_a_gate};
    const bool is_checked = std::ranges::count(checked_, choice) > 0;
    for (const Station& station : stations_) {
        Workload& workload = *contender.workloads.emplace_back(station.workloads(choice));
        if (is_checked) continue;
        station.context->poison_new_memory(true);
        workload.check();
        station.context->poison_new_memory(false);
    }
    if (!is_checked) checked_.push_back(choice);
    contenders_.push_back(std::move(contender));
}

// With work of its own, since one call of a variant may last far longer than a GPU needs.
void Rig::raise_clocks() {
    if (is_on_host() || std::exchange(is_warm_, true)) return;
    for (const double start = wall_clock(); wall_clock() - start < warm_up_seconds;) flush_caches();
}

std::vector<Seconds> Rig::time_end_to_end() {
    raise_clocks();
    return time_each(false,
                     [&](Contender& contender, std::size_t calls) { return host_batch(contender, calls); });
}

void Rig::make_calls(std::size_t calls) {
    for (Contender& contender : contenders_) host_batch(contender, calls);
}

std::vector<Rig::DeviceTime> Rig::time_on_device(std::chrono::milliseconds patience) {
    const std::vector<Seconds> times = time_each(true, [&](Contender& contender, std::size_t calls) {
        return device_batch(contender, calls, patience);
    });
    std::vector<DeviceTime> device_times;
    device_times.reserve(times.size());
    for (std::size_t i = 0; i < times.size(); ++i)
        device_times.push_back({times[i].elapsed, contenders_[i].calls_a_gate == 0});
    return device_times;
}

std::vector<Seconds> Rig::time_each(bool is_on_device,
                                    const std::function<Seconds(Contender&, std::size_t)>& batch) {
    std::vector<Batch> batches;
    batches.reserve(contenders_.size());
    for (Contender& contender : contenders_) {
        batches.emplace_back([&](std::size_t calls) {
            for (const auto& workload : contender.workloads) workload->set_background(true);
            const Seconds taken = batch(contender, calls);
            for (const auto& workload : contender.workloads) workload->set_background(false);
            return taken;
        });
    }
    const bool waits = has_background_ || stations_.size() > 1 || !is_on_host();
    const double when_hot = waits ? lasting_batch_seconds : brief_batch_seconds;
    // On a GPU one worker takes many samples, so another sample costs little.
    const Batching batching{.batch_seconds = cache_ == CacheState::cold ? 0 : when_hot,
                            .enough_seconds = is_on_host() ? 0.05 : 0.01,
                            .is_on_device = is_on_device};
    return time_calls(batches, batching, wall_clock);
}

Seconds Rig::host_batch(Contender& contender, std::size_t calls) {
    const cpu::ThreadPool::Work work = [&](std::size_t station) {
        contender.workloads[station]->run(calls);
        stations_[station].context->stream().finish();
    };
    if (cache_ == CacheState::cold) flush_caches();
    // The CPU clock is a system call, so it stands outside the other.
    const double cpu_start = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    const double start = wall_clock();
    drivers_.run(stations_.size(), work);
    const double end = wall_clock();
    return {end - start, seconds_on(CLOCK_PROCESS_CPUTIME_ID) - cpu_start};
}

Seconds Rig::device_batch(Contender& contender, std::size_t calls, std::chrono::milliseconds patience) {
    Seconds total;
    while (calls > 0) {
        const bool gated = contender.calls_a_gate > 0;
        const std::size_t now = gated ? std::min(calls, contender.calls_a_gate) : calls;
        std::atomic<bool> gave_way = false;
        if (cache_ == CacheState::cold) flush_caches();
        drivers_.run(stations_.size(), [&](std::size_t index) {
            const Station& station = stations_[index];
            Stream& stream = station.context->stream();
            std::optional<Gate> gate;
            if (gated) gate.emplace(stream, patience);
            stream.record(*station.start);
            contender.workloads[index]->run(now);
            stream.record(*station.stop);
            if (gate && !gate->open()) gave_way = true;
            stream.finish();
        });
        if (gave_way) {
            contender.calls_a_gate = now / 2;  // and that time is thrown away
            continue;
        }
        double slowest = 0;
        for (const Station& station : stations_)
            slowest = std::max(slowest, station.stop->seconds_since(*station.start));
        total.elapsed += slowest;
        calls -= now;
    }
    return total;
}

void Rig::flush_caches() {
    drivers_.run(stations_.size(), [&](std::size_t station) {
        stations_[station].context->flush_cache();
        stations_[station].context->stream().finish();
    });
}

}  // namespace regress
