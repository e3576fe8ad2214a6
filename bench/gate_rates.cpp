// How often `regress ci` is falsely red with 100 unchanged benchmarks, and how often it catches one that
// slowed. usage: gate-rates [TRIALS]
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "bench/main.hpp"
#include "tests/support/gate_simulation.hpp"

namespace {

using namespace regress;
using namespace regress::search;
using namespace regress::stats;

void run(std::span<char*> arguments) {
    const int trials = static_cast<int>(trials_in(arguments, 1000));
    const int planted_trials = std::max(trials / 10, 1);
    Random random(1);
    fmt::print(
        "| noise | falsely red, of {} | rows left inconclusive | one 5% slower caught, of {} "
        "|\n|---|---|---|---|\n",
        trials, planted_trials);
    for (const simulation::Noise& noise : simulation::noises()) {
        int red = 0;
        int caught = 0;
        double open = 0;
        for (int trial = 0; trial < trials; ++trial) {
            const std::vector<Verdict> verdicts = simulation::gate(noise, {}, random);
            red += std::ranges::count(verdicts, Verdict::regressed) > 0 ? 1 : 0;
            open += static_cast<double>(std::ranges::count(verdicts, Verdict::inconclusive));
        }
        for (int trial = 0; trial < planted_trials; ++trial)
            caught += simulation::gate(noise, {.effect = 0.05}, random).front() == Verdict::regressed ? 1 : 0;
        fmt::print("| {} | {} | {:.1f}% | {} |\n", noise.name, red, open / trials, caught);
    }
}

}  // namespace

int main(int argc, char** argv) {
    return run_bench(run, argc, argv);
}
