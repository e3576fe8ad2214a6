#pragma once

#include <array>

#include "explain/suspects.hpp"
#include "git/changes.hpp"
#include "stats/alpha.hpp"
#include "workflows/job/runner_factory.hpp"

namespace regress::job {

// What a row was measured on. All of it outlives the call.
struct RowSource {
    const settings::BenchmarkSpec* spec;
    const plan::Planned* planned;
    std::array<const plan::Side*, 2> sides;
    std::array<measure::SideRunner*, 2> runners;
    const measure::Benchmark* benchmark;
    const measure::MetricSpec* metric;
    bool varies_layouts;  // one function, like the whole program, can be slower only by the luck of its place
};

// A kernel's explanation costs no runs, so it needs no --explain.
inline bool is_explained(const settings::BenchmarkSpec& spec, const plan::Planned& planned) {
    return spec.rows.explain || planned.kind == plan::Subject::kernels;
}

// Profiles both sides of a row that has changed, and gives it an explanation. Whatever stands in the way
// becomes one of the sampler's notes, and the row stays as it is. Only Interrupted passes through.
void explain_row(Row& row, const RowSource& source, stats::Alpha alpha, JobContext& job, Progress& progress);

using Guess = std::vector<explain::Suspect> (*)(std::span<const std::pair<Profile, Profile>>, double);

// A guess at the functions behind a row's change, from at most this many pairs of profiles. Empty if it
// cannot be profiled. Only Interrupted passes through.
std::vector<explain::Suspect> guess_functions(const Row& row, const RowSource& source, std::size_t most_pairs,
                                              JobContext& job, Guess guess = explain::suspects_in);

// Those in the functions that have changed.
git::Changes::Selection blamed_hunks(const Explanation& explanation, const git::Changes& changes);

}  // namespace regress::job
