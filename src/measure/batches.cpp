#include "measure/batches.hpp"

#include <algorithm>

#include "util/ranges.hpp"

namespace regress::measure {
namespace {

bool sides_batch(const SideRunner& one, const SideRunner& other) {
    const auto cpus_of = [](const SideRunner& side) { return side.sampling.value_or(Sampling()).cpus; };
    if (!one.runner || !other.runner) return !one.runner && !other.runner;
    return one.runner->batches_with(*other.runner) && cpus_of(one) == cpus_of(other);
}

// Reorders a pair's samples from the order in which they ran to A's, then B's.
void put_a_first(BatchResult& result, bool b_ran_first) {
    if (result.samples.size() < 2) return;
    result.samples.front().ran_first = true;
    if (b_ran_first) std::swap(result.samples.front(), result.samples.back());
}

std::vector<BatchResult> run_one_side(const std::vector<Benchmark*>& batch, SideRunner Benchmark::* side,
                                      const Placement& placement) {
    std::vector<BatchItem> items;
    items.reserve(batch.size());
    for (Benchmark* benchmark : batch) items.push_back({(benchmark->*side).runner.get()});
    return items.front().front()->run_batch(items, placement);
}

// A and B are one program, so each pair takes turns within the process, and has a coin of its own.
std::vector<BatchResult> run_sides_together(const std::vector<Benchmark*>& batch, const Placement& placement,
                                            stats::Random& coins) {
    std::vector<BatchItem> items;
    for (Benchmark* benchmark : batch) {
        BatchItem& sides =
            items.emplace_back(BatchItem{benchmark->a.runner.get(), benchmark->b.runner.get()});
        if (coins.coin()) std::swap(sides.front(), sides.back());
    }
    std::vector<BatchResult> results = items.front().front()->run_batch(items, placement);
    for (std::size_t i = 0; i < results.size(); ++i)
        put_a_first(results[i], items[i].front() == batch[i]->b.runner.get());
    return results;
}

// A and B are two programs. One coin decides which of them runs its whole batch first.
std::vector<BatchResult> run_sides_apart(const std::vector<Benchmark*>& batch, const Placement& placement,
                                         stats::Random& coins) {
    const bool b_first = coins.coin();
    std::vector<BatchResult> results =
        run_one_side(batch, b_first ? &Benchmark::b : &Benchmark::a, placement);
    std::vector<BatchResult> later = run_one_side(batch, b_first ? &Benchmark::a : &Benchmark::b, placement);
    for (std::size_t i = 0; i < results.size(); ++i) {
        if (results[i].failure) continue;
        if (later[i].failure) {
            results[i] = std::move(later[i]);
        } else {
            results[i].samples.push_back(std::move(later[i].samples.front()));
            put_a_first(results[i], b_first);
        }
    }
    return results;
}

}  // namespace

std::vector<Places> form_batches(const std::vector<Benchmark>& benchmarks, const Places& places) {
    std::vector<Places> batches;
    for (const std::size_t place : places) {
        const Benchmark& benchmark = benchmarks[place];
        const auto joined = std::ranges::find_if(batches, [&](const Places& batch) {
            const Benchmark& first = benchmarks[batch.front()];
            return sides_batch(first.a, benchmark.a) && sides_batch(first.b, benchmark.b);
        });
        (joined != batches.end() ? *joined : batches.emplace_back()).push_back(place);
    }
    return batches;
}

std::vector<Benchmark*> benchmarks_at(std::vector<Benchmark>& benchmarks, const Places& places) {
    return transformed(places, [&](std::size_t place) { return &benchmarks[place]; });
}

std::vector<BatchResult> run_batch(const std::vector<Benchmark*>& batch, const Placement& placement,
                                   stats::Random& coins) {
    const Benchmark& first = *batch.front();
    if (!first.b.runner) return run_one_side(batch, &Benchmark::a, placement);
    return first.a.runner->batches_with(*first.b.runner) ? run_sides_together(batch, placement, coins)
                                                         : run_sides_apart(batch, placement, coins);
}

}  // namespace regress::measure
