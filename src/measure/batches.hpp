// A batch is a set of benchmarks that take their next samples in one process, because that process is slow to
// start. Each benchmark still gets every sample from a fresh process, in an order that a coin chose, so its
// test is as valid as before. The rows of a batch share the process's luck, which dividing alpha allows for.
#pragma once

#include <cstddef>
#include <vector>

#include "measure/runner.hpp"
#include "stats/random.hpp"

namespace regress::measure {

// The places of benchmarks in a list.
using Places = std::vector<std::size_t>;

// Groups the benchmarks at those places, keeping their order. One that batches with no other is a group of
// one.
std::vector<Places> form_batches(const std::vector<Benchmark>& benchmarks, const Places& places);

std::vector<Benchmark*> benchmarks_at(std::vector<Benchmark>& benchmarks, const Places& places);

// One sample of each benchmark of such a group: A's sample, then B's if there is a B.
std::vector<BatchResult> run_batch(const std::vector<Benchmark*>& batch, const Placement& placement,
                                   stats::Random& coins);

}  // namespace regress::measure
