// How much sooner a bisect ends on several nodes, by simulation: 1,024 commits, 30-minute builds, one 10%
// step. usage: cluster-bisect [TRIALS]
#include <fmt/core.h>

#include <span>

#include "bench/main.hpp"
#include "stats/summary.hpp"
#include "tests/support/simulation.hpp"

namespace {

using namespace regress;
using namespace regress::search;
using namespace regress::stats;

struct Tally {
    std::vector<double> hours;
    std::vector<double> builds;
    int right = 0;
    int wrong = 0;
};

// The same seed gives each count of nodes the same culprits and kinds of noise.
Tally bisect_on(std::size_t nodes, double run_seconds, int trials) {
    Tally tally;
    for (int trial = 0; trial < trials; ++trial) {
        Random random(trial);
        const Node culprit = 1 + random.below(1024);
        simulation::History history{Graph::chain(1025), {{culprit, {0.1}}}};
        history.costs = {.build = 1800, .pair = 2 * run_seconds};
        history.nodes = nodes;
        const simulation::Noise& noise = simulation::noises()[trial % simulation::noises().size()];
        const simulation::Blame blame =
            simulation::bisect(noise.start(random.next()), history, 12000, random);
        tally.hours.push_back(blame.seconds / 3600);
        tally.builds.push_back(static_cast<double>(blame.builds));
        const bool is_right = blame.blamed == std::vector<std::vector<Node>>{{culprit}};
        tally.right += is_right ? 1 : 0;
        tally.wrong += !is_right && !blame.blamed.empty() ? 1 : 0;
    }
    return tally;
}

void run(std::span<char*> arguments) {
    const int trials = static_cast<int>(trials_in(arguments, 600));
    fmt::print(
        "| one run | nodes | mean hours | times sooner | median builds | right, wrong of {} "
        "|\n|---|---|---|---|---|---|\n",
        trials);
    for (const double run_seconds : {1, 30}) {
        double alone = 0;
        for (const std::size_t nodes : {1, 2, 4, 8}) {
            const Tally tally = bisect_on(nodes, run_seconds, trials);
            if (nodes == 1) alone = mean(tally.hours);
            fmt::print("| {} s | {} | {:.1f} | {:.2f} | {} | {}, {} |\n", run_seconds, nodes,
                       mean(tally.hours), alone / mean(tally.hours), median(tally.builds), tally.right,
                       tally.wrong);
        }
    }
}

}  // namespace

int main(int argc, char** argv) {
    return run_bench(run, argc, argv);
}
