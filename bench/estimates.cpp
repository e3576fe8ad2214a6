// How well the runs that a comparison says it still needs match those that it then takes.
//
//     estimates TRIALS [TRACE...]
//
// It prints a Markdown table. Each trial is asked once, at a random moment from its sixth pair on.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/main.hpp"
#include "stats/summary.hpp"
#include "tests/support/simulation.hpp"

namespace regress::simulation {
namespace {

// Estimates over the truth, for each trial that lasted long enough to be asked.
struct Ratios {
    std::vector<double> to_go;
    std::vector<double> in_all;
};

std::ptrdiff_t percent_within_twofold(const std::vector<double>& ratios) {
    return 100 * std::ranges::count_if(ratios, [](double ratio) { return ratio >= 0.5 && ratio <= 2; }) /
           std::ssize(ratios);
}

Ratios estimates_over_truth(const Noise& noise, double effect, std::size_t trials) {
    constexpr std::size_t first_pair = 6;
    constexpr std::size_t most_pairs = 5000;
    stats::Random seeds(1);
    Ratios ratios;
    for (std::size_t trial = 0; trial < trials; ++trial) {
        const auto run_until = [&, seed = seeds.next()](std::size_t pairs) {
            stats::Random coins(~seed);
            return compare(noise.start(seed), {effect}, {}, pairs, coins);
        };
        const std::size_t pairs = run_until(most_pairs).runs() / 2;
        if (pairs <= first_pair) continue;
        const stats::PairedTest early = run_until(first_pair + seeds.below(pairs - first_pair));
        const auto to_go = static_cast<double>(early.runs_to_go());
        const auto done = static_cast<double>(early.runs());
        ratios.to_go.push_back(to_go / (2 * static_cast<double>(pairs) - done));
        ratios.in_all.push_back((done + to_go) / (2 * static_cast<double>(pairs)));
    }
    return ratios;
}

void print_estimates(std::span<char*> arguments) {
    const std::size_t trials = trials_in(arguments, 200);
    std::vector<Noise> all = arguments.size() > 1 ? std::vector<Noise>() : noises();
    for (std::size_t at = 1; at < arguments.size(); ++at) all.push_back(replay(arguments[at]));

    fmt::print(
        "Runs to go, estimated over actual: the median; the share within twofold; the same for all "
        "runs.\n\n");
    fmt::print("| noise | no change | +3% | +10% |\n|---|---|---|---|\n");
    for (const Noise& noise : all) {
        fmt::print("| {} |", noise.name);
        for (const double effect : {0.0, 0.03, 0.1}) {
            const auto [to_go, in_all] = estimates_over_truth(noise, effect, trials);
            fmt::print(" {:.2f}, {}%, {}% |", stats::median(to_go), percent_within_twofold(to_go),
                       percent_within_twofold(in_all));
        }
        fmt::print("\n");
    }
}

}  // namespace
}  // namespace regress::simulation

int main(int argc, char** argv) {
    return regress::run_bench(regress::simulation::print_estimates, argc, argv);
}
