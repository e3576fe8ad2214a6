#include "tests/support/gate_simulation.hpp"

#include <cmath>

#include "measure/comparison.hpp"
#include "settings/specs.hpp"

namespace regress::simulation {

using namespace measure;
using namespace search;
using namespace settings;
using namespace stats;

std::vector<Verdict> gate(const Noise& noise, const Branch& branch, Random& random) {
    const RowSpec rules{.default_margin = defaults::gate_margin};
    const double threshold = defaults::paired_threshold;
    std::vector<Benchmark> benchmarks(branch.benchmarks);
    std::vector<Machine> machines;
    std::vector<double> factors;
    for (Benchmark& benchmark : benchmarks) {
        benchmark.specs = {{.key = "time", .threshold = threshold, .margin = rules.margin_for(threshold)}};
        machines.push_back(noise.start(random.next()));
        factors.push_back(std::exp(branch.layout * normal(random)));
    }
    factors.front() *= 1 + branch.effect;

    const auto pair = [&](std::size_t place) {
        std::pair<Sample, Sample> samples;
        const bool b_first = random.coin();
        (b_first ? samples.second : samples.first).ran_first = true;
        for (const bool is_b : {b_first, !b_first})
            (is_b ? samples.second : samples.first).values["time"] =
                machines[place](is_b ? factors[place] : 1);
        return std::optional(std::move(samples));
    };
    Comparison comparison(benchmarks, {.alpha = defaults::alpha}, random.next());
    Progress silence;
    for (std::size_t round = 0; round < branch.most_pairs && comparison.run_round(pair, silence); ++round) {
    }
    return comparison.verdicts();
}

}  // namespace regress::simulation
