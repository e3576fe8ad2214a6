#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <optional>
#include <utility>

#include "batches.hpp"
#include "stream_blocker.hpp"
#include "workload.hpp"

namespace regress::variants {

// `cold` flushes the device's last cache before every call.
enum class CacheState : std::uint8_t { hot, cold };

inline double seconds_on(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

inline double wall_clock() {
    return seconds_on(CLOCK_MONOTONIC);
}

// Runs and times the variants of one case, on one device or on several at once.
class Timer {
public:
    struct DeviceTime {
        double seconds = 0;
        bool has_gaps = false;  // the work could not be queued ahead, so the device also waited for the host
        double least_wait = 0;  // of the host for a call, once all were queued
    };

    Timer(OpenCase open, CacheState cache, bool has_background = false)
        : case_(std::move(open)), cache_(cache), has_background_(has_background) {}

    [[nodiscard]] const OpenCase& open_case() const { return case_; }
    [[nodiscard]] bool is_on_host() const { return case_.queues.front()->is_host(); }

    // Throws unless its result is right on every device. That is checked once for each choice.
    void add(const Choice& choice) {
        // Enough to spread the cost of the two events, and few enough for a device's queue.
        constexpr std::size_t most_calls_queued_ahead = 16;
        TimedVariant variant;
        variant.calls_queued_ahead = is_on_host() ? 0 : most_calls_queued_ahead;
        const bool is_checked = std::count(checked_.begin(), checked_.end(), choice) > 0;
        for (std::size_t queue = 0; queue < case_.queues.size(); ++queue) {
            Workload& workload = *variant.workloads.emplace_back(case_.workload_for(queue, choice));
            if (is_checked) continue;
            case_.queues[queue]->set_checking(true);
            workload.check();
            case_.queues[queue]->set_checking(false);
        }
        if (!is_checked) checked_.push_back(choice);
        variants_.push_back(std::move(variant));
    }

    // Leaves the case's inputs, for other variants.
    void remove_all() { variants_.clear(); }

    // A call of each variant as the host sees it, from asking for the work to its end.
    std::vector<Seconds> time_end_to_end() {
        raise_clocks();
        return time_each(
            false, [&](TimedVariant& variant, std::size_t calls) { return host_batch(variant, calls); });
    }

    // A call of each between events on the device; with several, on the slowest.
    std::vector<DeviceTime> time_on_device(
        std::chrono::milliseconds timeout = std::chrono::milliseconds(50)) {
        const std::vector<Seconds> times = time_each(true, [&](TimedVariant& variant, std::size_t calls) {
            return device_batch(variant, calls, timeout);
        });
        std::vector<DeviceTime> device_times(times.size());
        for (std::size_t i = 0; i < times.size(); ++i)
            device_times[i] = {times[i].elapsed, variants_[i].calls_queued_ahead == 0,
                               variants_[i].least_wait};
        return device_times;
    }

    // Untimed, for whoever counts the whole process.
    void make_calls(std::size_t calls) {
        for (TimedVariant& variant : variants_) host_batch(variant, calls);
    }

    std::map<std::string, double> counters(std::size_t variant) {
        return variants_.at(variant).workloads.front()->counters();
    }

    std::string answer(std::size_t variant) { return variants_.at(variant).workloads.front()->answer(); }

private:
    struct TimedVariant {
        std::vector<std::unique_ptr<Workload>> workloads;  // one for each device
        std::size_t calls_queued_ahead = 0;                // none: it cannot be queued ahead
        double least_wait = HUGE_VAL;
    };

    std::vector<Seconds> time_each(bool is_on_device,
                                   const std::function<Seconds(TimedVariant&, std::size_t)>& batch) {
        // For a profiler to get some hundred samples.
        constexpr double profiled_batch_seconds = 0.008;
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
        const bool waits = has_background_ || case_.queues.size() > 1 || !is_on_host();
        double when_hot = waits ? lasting_batch_seconds : brief_batch_seconds;
        if (std::getenv(profiling_variable) != nullptr) when_hot = profiled_batch_seconds;
        // On a GPU one worker takes many samples, so another sample costs little.
        const Batching batching{cache_ == CacheState::cold ? 0 : when_hot, is_on_host() ? 0.05 : 0.01,
                                is_on_device || variants_.front().workloads.front()->needs_fresh_inputs()};
        return time_calls(batches, batching, wall_clock);
    }

    Seconds host_batch(TimedVariant& variant, std::size_t calls) {
        const OpenCase::Work work = [&](std::size_t queue) {
            variant.workloads[queue]->run(calls);
            case_.queues[queue]->finish();
        };
        get_ready(variant, calls);
        // The CPU clock is a system call, so it stands outside the other.
        const double cpu_start = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
        const double start = wall_clock();
        case_.on_every_queue(work);
        const double end = wall_clock();
        return {end - start, seconds_on(CLOCK_PROCESS_CPUTIME_ID) - cpu_start};
    }

    Seconds device_batch(TimedVariant& variant, std::size_t calls, std::chrono::milliseconds timeout) {
        Seconds total;
        while (calls > 0) {
            const bool blocked = variant.calls_queued_ahead > 0;
            const std::size_t now = blocked ? std::min(calls, variant.calls_queued_ahead) : calls;
            std::atomic<bool> timed_out{false};
            get_ready(variant, now);
            case_.on_every_queue([&](std::size_t index) {
                Queue& queue = *case_.queues[index];
                std::optional<StreamBlocker> blocker;
                if (blocked) blocker.emplace(queue, timeout);
                queue.record_start();
                variant.workloads[index]->run(now);
                queue.record_stop();
                const double queued = wall_clock();
                if (blocker && !blocker->open()) timed_out = true;
                queue.finish();
                if (index == 0)
                    variant.least_wait =
                        std::min(variant.least_wait, (wall_clock() - queued) / static_cast<double>(now));
            });
            if (timed_out) {
                variant.calls_queued_ahead = now / 2;  // and that time is thrown away
                continue;
            }
            double slowest = 0;
            for (const auto& queue : case_.queues)
                slowest = std::max(slowest, queue->seconds_from_start_to_stop());
            total.elapsed += slowest;
            calls -= now;
        }
        return total;
    }

    void get_ready(TimedVariant& variant, std::size_t calls) {
        if (variant.workloads.front()->needs_fresh_inputs()) {
            case_.on_every_queue([&](std::size_t queue) {
                variant.workloads[queue]->make_inputs(calls);
                case_.queues[queue]->finish();
            });
        }
        if (cache_ == CacheState::cold) flush_caches();
    }

    void flush_caches() const {
        case_.on_every_queue([&](std::size_t queue) {
            case_.queues[queue]->flush_cache();
            case_.queues[queue]->finish();
        });
    }

    // With work of its own, since one call of a variant may last far longer than an idle GPU needs.
    void raise_clocks() {
        constexpr double warm_up_seconds = 0.02;
        if (is_on_host() || std::exchange(is_warm_, true)) return;
        for (const double start = wall_clock(); wall_clock() - start < warm_up_seconds;) flush_caches();
    }

    OpenCase case_;
    std::vector<TimedVariant> variants_;
    std::vector<Choice> checked_;
    bool is_warm_ = false;
    CacheState cache_;
    bool has_background_;
};

}  // namespace regress::variants
