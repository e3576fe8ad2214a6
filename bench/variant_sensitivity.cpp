// How often a second of real workers tells two compiled-in variants apart that differ by 1%. No two variants
// differ by just that, so each runs against itself and B's times are multiplied.
//
//     variant-sensitivity [TRIALS]

#include <fmt/core.h>

#include <array>
#include <span>

#include "bench/main.hpp"
#include "measure/comparison.hpp"
#include "measure/worker_runner.hpp"
#include "results/metrics.hpp"
#include "stats/summary.hpp"
#include "tests/support/given_pairs.hpp"

namespace regress {

using namespace measure;
using namespace process;
using namespace stats;

namespace {

struct Subject {
    const char* variant;
    const char* case_name;
};

constexpr std::array<Subject, 5> subjects{{{"capture/sizes-only", "rank4-inputs2"},
                                           {"dispatch/direct", "add-8x8"},
                                           {"tile/gather", "rows1000-width64-forward"},
                                           {"cat/tuned", "512x512x2-n2-axis1"},
                                           {"step/best", "batch16-4x4-contiguous"}}};

SideRunner worker_for(Subject subject) {
    return {std::make_unique<WorkerRunner>(
        RunSetup{"the worker", {{REGRESS_PROGRAM}, std::filesystem::current_path(), inherited_environment()}},
        WorkerRequest{.case_name = subject.case_name, .device = "cpu", .variants = {subject.variant}},
        std::vector<Metric>())};
}

// The verdict, and the seconds that it took.
std::pair<Verdict, double> compare(Subject subject, double factor, std::uint64_t seed) {
    const double start = steady_seconds();
    std::vector<Benchmark> benchmarks(1);
    Benchmark& benchmark = benchmarks.front();
    benchmark.specs.push_back({{}, {metrics::wall, "s"}, metrics::wall, 0.005});
    benchmark.a = worker_for(subject);
    benchmark.b = worker_for(subject);
    Sampler sampler({.seed = seed}, {.seconds = 1});
    const auto pair = [&](bool, std::size_t) {
        auto samples = sampler.pair(benchmark.a, benchmark.b);
        if (samples) samples->second.values.at(metrics::wall) *= factor;
        return samples;
    };
    Comparison comparison(benchmarks, {std::make_shared<simulation::GivenPairs>(pair)}, stats::Alpha(0.01),
                          seed);
    for (Progress silent; comparison.run_round(silent);) {
    }
    if (const std::string error = comparison.rows().front().error; !error.empty())
        throw std::runtime_error(error);
    return {comparison.rows().front().verdict.value_or(Verdict::inconclusive), steady_seconds() - start};
}

void run(std::span<char*> arguments) {
    const std::size_t trials = trials_in(arguments, 20);
    fmt::print("| variant | 1% found within a second | median time |\n|---|---|---|\n");
    for (const Subject subject : subjects) {
        std::size_t found = 0;
        std::vector<double> times;
        while (times.size() < trials) {
            const auto [verdict, seconds] = compare(subject, 1.01, times.size());
            found += verdict == Verdict::regressed && seconds <= 1 ? 1 : 0;
            times.push_back(seconds);
        }
        fmt::print("| {}/{} | {} of {} | {:.2f} s |\n", subject.variant, subject.case_name, found, trials,
                   median(times));
    }
}

}  // namespace
}  // namespace regress

int main(int argc, char** argv) {
    return regress::run_bench(regress::run, argc, argv);
}
