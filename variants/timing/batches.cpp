#include "variants/timing/batches.hpp"

#include <algorithm>
#include <cmath>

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

// The calls that fill a batch. Finding them also warms the work up.
std::size_t calibrate(const Batch& batch, Batching batching, const std::function<double()>& now) {
    for (std::size_t calls = 1; calls <= most_calls; calls *= 4) {
        const double start = now();
        // The quicker of two, so that one interruption does not end the search early.
        const double first = batch(calls).elapsed;
        if (batching == Batching::single) return 1;
        const double seconds = std::min(first, batch(calls).elapsed);
        if (seconds >= batch_seconds / 4)
            return static_cast<std::size_t>(std::ceil(static_cast<double>(calls) * batch_seconds / seconds));
        // A device's clock stands still while only the host works.
        if (calls > 1 && now() - start > enough_seconds) return calls;
    }
    throw Failure(
        "the variant takes no time at all; pass its results to keep(), or the compiler drops the work");
}

struct Batches {
    std::size_t calls;
    std::vector<double> elapsed;
    std::vector<double> cpu;
};

}  // namespace

std::vector<Seconds> time_calls(const std::vector<Batch>& contenders, Batching batching,
                                const std::function<double()>& now) {
    std::vector<Batches> batches;
    batches.reserve(contenders.size());
    for (const Batch& batch : contenders) batches.push_back({calibrate(batch, batching, now)});

    const double start = now();
    for (std::size_t round = 0; round < most_rounds; ++round) {
        if (round >= least_rounds && round % 2 == 0 && now() - start > enough_seconds) break;
        for (std::size_t turn = 0; turn < contenders.size(); ++turn) {
            // ABBA, so that neither always runs in the other's wake.
            const std::size_t i = round % 2 == 0 ? turn : contenders.size() - 1 - turn;
            const Seconds taken = contenders[i](batches[i].calls);
            batches[i].elapsed.push_back(taken.elapsed);
            batches[i].cpu.push_back(taken.cpu);
        }
    }

    std::vector<Seconds> times;
    times.reserve(batches.size());
    for (const Batches& batch : batches) {
        const auto calls = static_cast<double>(batch.calls);
        times.push_back({median(batch.elapsed) / calls, median(batch.cpu) / calls});
    }
    return times;
}

}  // namespace regress
