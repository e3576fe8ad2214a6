#include "variants/timing.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

#include "results/errors.hpp"
#include "stats/summary.hpp"

namespace regress {
namespace {

// Thousands of clock ticks, yet short enough that most batches escape an interruption.
constexpr double batch_seconds = 0.0005;
constexpr std::size_t most_rounds = 16;
constexpr std::size_t least_rounds = 4;
constexpr double enough_seconds = 0.05;
constexpr std::size_t most_calls = std::size_t{1} << 32U;

double seconds_on(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

Seconds time_batch(Workload& workload, std::size_t calls, const Stopwatch& stopwatch) {
    const Seconds start = stopwatch();
    workload.run(calls);
    const Seconds end = stopwatch();
    return {end.wall - start.wall, end.cpu - start.cpu};
}

// The calls that fill a batch. Finding them also warms the workload up.
std::size_t calibrate(Workload& workload, const Stopwatch& stopwatch) {
    for (std::size_t calls = 1; calls <= most_calls; calls *= 4) {
        // The quicker of two, so that one interruption does not end the search early.
        const double first = time_batch(workload, calls, stopwatch).wall;
        const double seconds = std::min(first, time_batch(workload, calls, stopwatch).wall);
        if (seconds >= batch_seconds / 4)
            return static_cast<std::size_t>(std::ceil(static_cast<double>(calls) * batch_seconds / seconds));
    }
    throw Failure(
        "the variant takes no time at all; pass its results to keep(), or the compiler drops the work");
}

struct Batches {
    std::size_t calls;
    std::vector<double> wall;
    std::vector<double> cpu;
};

}  // namespace

Seconds read_clocks() {
    return {seconds_on(CLOCK_MONOTONIC), seconds_on(CLOCK_PROCESS_CPUTIME_ID)};
}

std::vector<Seconds> time_calls(const std::vector<std::unique_ptr<Workload>>& workloads,
                                const Stopwatch& stopwatch) {
    std::vector<Batches> batches;
    batches.reserve(workloads.size());
    for (const auto& workload : workloads) batches.push_back({calibrate(*workload, stopwatch)});

    const double start = stopwatch().wall;
    for (std::size_t round = 0; round < most_rounds; ++round) {
        if (round >= least_rounds && stopwatch().wall - start > enough_seconds) break;
        for (std::size_t turn = 0; turn < workloads.size(); ++turn) {
            // ABBA, so that neither always runs in the other's wake.
            const std::size_t i = round % 2 == 0 ? turn : workloads.size() - 1 - turn;
            const Seconds taken = time_batch(*workloads[i], batches[i].calls, stopwatch);
            batches[i].wall.push_back(taken.wall);
            batches[i].cpu.push_back(taken.cpu);
        }
    }

    std::vector<Seconds> times;
    times.reserve(batches.size());
    for (const Batches& batch : batches) {
        const auto calls = static_cast<double>(batch.calls);
        times.push_back({median(batch.wall) / calls, median(batch.cpu) / calls});
    }
    return times;
}

}  // namespace regress
