#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <stdexcept>
#include <vector>

namespace regress::variants {

struct Seconds {
    double elapsed = 0;
    double cpu = 0;
};

// Makes that many calls, and says how long they took together.
using Batch = std::function<Seconds(std::size_t calls)>;

struct Batching {
    double batch_seconds;          // what a batch should last; zero for one call in each
    double enough_seconds;         // about how long to go on with further rounds, where calls are slow
    bool omits_host_time = false;  // as a device's clock does, or a batch that first makes its inputs
};

// The sooner the other's turn comes, the more noise cancels. This is still thousands of clock ticks.
inline constexpr double brief_batch_seconds = 0.0001;

// Hides the wait for a device or another thread, yet most batches still escape an interruption.
inline constexpr double lasting_batch_seconds = 0.0005;

namespace detail {

inline double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());  // NOLINT(modernize-use-ranges): C++17
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

inline constexpr std::size_t most_calls = std::size_t{1} << 32U;

// Where a batch's own time omits the host's, the host's clock limits it too.
inline constexpr double longest_batch_on_host = 0.002;

// The calls that fill a batch. Finding them also warms the work up.
inline std::size_t calibrate(const Batch& batch, Batching batching, const std::function<double()>& now) {
    // How many such batches would make one of the right length.
    const auto shortfall_of = [&](std::size_t calls) {
        const double start = now();
        const double seconds = batch(calls).elapsed;
        const double by_own_clock = batching.batch_seconds / seconds;
        return batching.omits_host_time ? std::min(by_own_clock, longest_batch_on_host / (now() - start))
                                        : by_own_clock;
    };
    if (batching.batch_seconds == 0) {
        batch(1);
        return 1;
    }
    for (std::size_t calls = 1; calls <= most_calls; calls *= 4) {
        double shortfall = shortfall_of(calls);
        // A second look, so that one interruption does not end the search early. No interruption is that
        // long.
        const bool is_very_slow = calls == 1 && shortfall < 0.002;
        if (!is_very_slow) shortfall = std::max(shortfall, shortfall_of(calls));
        if (shortfall <= 4)
            return static_cast<std::size_t>(std::ceil(static_cast<double>(calls) * shortfall));
    }
    throw std::runtime_error(
        "the variant takes no time at all; pass its results to keep(), or the compiler drops the "
        "work");
}

// More rounds cost less than another sample, unless the calls are slow.
inline bool is_enough(std::size_t rounds, double seconds, double enough_seconds) {
    return rounds % 2 == 0 &&
           (rounds >= 64 || (rounds >= 16 && seconds > enough_seconds / 4) ||
            (rounds >= 4 && seconds > enough_seconds) || (rounds >= 2 && seconds > 4 * enough_seconds));
}

struct Batches {
    std::size_t calls;
    std::vector<double> elapsed = {};
    std::vector<double> cpu = {};
};

using Measure = std::vector<double> Batches::*;

// The machine's speed wanders even within a worker, so each batch is first held against its own round.
inline double typical_call(const std::vector<Batches>& all, const Batches& own, Measure measure) {
    std::vector<double> levels((own.*measure).size(), 1);
    std::vector<double> shares(levels.size());
    for (std::size_t round = 0; round < levels.size(); ++round) {
        for (const Batches& each : all)
            levels[round] *= std::pow((each.*measure)[round], 1 / static_cast<double>(all.size()));
        if (levels[round] <= 0) return median(own.*measure) / static_cast<double>(own.calls);
        shares[round] = (own.*measure)[round] / levels[round];
    }
    return median(levels) * median(shares) / static_cast<double>(own.calls);
}

}  // namespace detail

// The time of one call of each: the median over batches that are long enough for the clock. They take turns,
// a batch each, so that all meet the same noise. `now` only bounds how long that goes on.
inline std::vector<Seconds> time_calls(const std::vector<Batch>& variants, Batching batching,
                                       const std::function<double()>& now) {
    using namespace detail;
    std::vector<Batches> batches;
    batches.reserve(variants.size());
    for (const Batch& batch : variants) batches.push_back({calibrate(batch, batching, now)});

    const double start = now();
    for (std::size_t round = 0; !is_enough(round, now() - start, batching.enough_seconds); ++round) {
        for (std::size_t turn = 0; turn < variants.size(); ++turn) {
            // ABBA, so that neither always runs in the other's wake.
            const std::size_t i = round % 2 == 0 ? turn : variants.size() - 1 - turn;
            const Seconds taken = variants[i](batches[i].calls);
            batches[i].elapsed.push_back(taken.elapsed);
            batches[i].cpu.push_back(taken.cpu);
        }
    }

    std::vector<Seconds> times;
    times.reserve(batches.size());
    for (const Batches& own : batches)
        times.push_back(
            {typical_call(batches, own, &Batches::elapsed), typical_call(batches, own, &Batches::cpu)});
    return times;
}

}  // namespace regress::variants
