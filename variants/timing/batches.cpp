#include "variants/timing/batches.hpp"

#include <algorithm>
#include <cmath>

#include "stats/summary.hpp"
#include "util/errors.hpp"

namespace regress {
namespace {

constexpr std::size_t most_calls = std::size_t{1} << 32U;

// A device's clock stands still while only the host works, so the host's clock limits a batch too.
constexpr double longest_batch_on_host = 0.002;

// The calls that fill a batch. Finding them also warms the work up.
std::size_t calibrate(const Batch& batch, Batching batching, const std::function<double()>& now) {
    // How many such batches would make one of the right length.
    const auto shortfall_of = [&](std::size_t calls) {
        const double start = now();
        const double seconds = batch(calls).elapsed;
        const double by_own_clock = batching.batch_seconds / seconds;
        return batching.is_on_device ? std::min(by_own_clock, longest_batch_on_host / (now() - start))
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
    throw Failure(
        "the variant takes no time at all; pass its results to do_not_optimize(), or the compiler drops the "
        "work");
}

// More rounds cost less than another sample, unless the calls are slow.
bool is_enough(std::size_t rounds, double seconds, double enough_seconds) {
    return rounds % 2 == 0 &&
           (rounds >= 64 || (rounds >= 16 && seconds > enough_seconds / 4) ||
            (rounds >= 4 && seconds > enough_seconds) || (rounds >= 2 && seconds > 4 * enough_seconds));
}

struct Batches {
    std::size_t calls;
    std::vector<double> elapsed;
    std::vector<double> cpu;
};

using Measure = std::vector<double> Batches::*;

// The machine's speed wanders even within a worker, so each batch is first held against its own round.
double typical_call(const std::vector<Batches>& all, const Batches& own, Measure measure) {
    std::vector<double> levels((own.*measure).size(), 1);
    std::vector<double> shares(levels.size());
    for (std::size_t round = 0; round < levels.size(); ++round) {
        for (const Batches& each : all)
            levels[round] *= std::pow((each.*measure)[round], 1 / static_cast<double>(all.size()));
        if (levels[round] <= 0) return stats::median(own.*measure) / static_cast<double>(own.calls);
        shares[round] = (own.*measure)[round] / levels[round];
    }
    return stats::median(levels) * stats::median(shares) / static_cast<double>(own.calls);
}

}  // namespace

std::vector<Seconds> time_calls(const std::vector<Batch>& variants, Batching batching,
                                const std::function<double()>& now) {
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

}  // namespace regress
