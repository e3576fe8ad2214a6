// How often `regress ci` is falsely red with 100 unchanged benchmarks, and how often it catches one that
// slowed. usage: gate-rates [TRIALS [TRACE...]]
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "bench/main.hpp"
#include "tests/support/gate_simulation.hpp"

namespace regress::simulation {
namespace {

void print_ample_budget(int trials, stats::Random& random) {
    const int planted_trials = std::max(trials / 10, 1);
    fmt::print(
        "| noise | falsely red, of {} | rows left inconclusive | one 5% slower caught, of {} "
        "|\n|---|---|---|---|\n",
        trials, planted_trials);
    for (const Noise& noise : noises()) {
        int red = 0;
        int caught = 0;
        double open = 0;
        for (int trial = 0; trial < trials; ++trial) {
            const std::vector<Row> rows = gate(noise, {}, random);
            red += is_red(rows) ? 1 : 0;
            open += static_cast<double>(std::ranges::count(rows, Verdict::inconclusive, &Row::verdict));
        }
        for (int trial = 0; trial < planted_trials; ++trial)
            caught += gate(noise, {.effect = 0.05}, random).back().verdict == Verdict::regressed ? 1 : 0;
        fmt::print("| {} | {} | {:.1f}% | {} |\n", noise.name, red, open / trials, caught);
    }
}

bool is_suspect(const Row& row) {
    return row.verdict == Verdict::regressed || row.result.looks_regressed;
}

void print_four_pairs(const std::vector<Noise>& machines, int trials, stats::Random& random) {
    fmt::print(
        "\nGates of {} in which a row looks regressed, with four pairs for each benchmark:\n\n"
        "| noise | shared, harmless | shared, doubled | even, harmless | even, doubled "
        "|\n|---|---|---|---|---|\n",
        trials);
    for (const Noise& noise : machines) {
        fmt::print("| {} |", noise.name);
        for (const auto judge : {gate_on_shared_budget, gate}) {
            for (const double effect : {0.0, 1.0}) {
                int red = 0;
                for (int trial = 0; trial < trials; ++trial)
                    red += std::ranges::any_of(judge(noise, {.effect = effect, .most_pairs = 4}, random),
                                               is_suspect)
                               ? 1
                               : 0;
                fmt::print(" {:.1f}% |", 100.0 * red / trials);
            }
        }
        fmt::print("\n");
    }
}

void run(std::span<char*> arguments) {
    const int trials = static_cast<int>(trials_in(arguments, 1000));
    stats::Random random(1);
    std::vector<Noise> machines = noises();
    for (std::size_t i = 1; i < arguments.size(); ++i) machines.push_back(replay(arguments[i]));
    print_four_pairs(machines, 5 * trials, random);
    fmt::print("\n");
    print_ample_budget(trials, random);
}

}  // namespace
}  // namespace regress::simulation

int main(int argc, char** argv) {
    return regress::run_bench(regress::simulation::run, argc, argv);
}
