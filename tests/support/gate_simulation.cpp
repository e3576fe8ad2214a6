#include "tests/support/gate_simulation.hpp"

#include <cmath>

#include <memory>
#include "measure/comparison.hpp"
#include "results/report.hpp"
#include "settings/specs.hpp"
#include "tests/support/given_pairs.hpp"
#include "workflows/ci/gate_plan.hpp"

namespace regress::simulation {

using namespace measure;
using namespace search;
using namespace settings;
using namespace stats;

namespace {

class SimulatedRunner : public Runner {
public:
    SimulatedRunner(std::shared_ptr<Machine> machine, double factor)
        : machine_(std::move(machine)), factor_(factor) {}

    Sample run(const Placement& /*placement*/) override {
        return {.values = {{"time", (*machine_)(factor_)}}};
    }

private:
    std::shared_ptr<Machine> machine_;
    double factor_;
};

std::vector<Benchmark> benchmarks_of(const Noise& noise, const Branch& branch, Random& random) {
    const RowSpec rules{.default_margin = defaults::gate_margin};
    const double threshold = defaults::paired_threshold;
    std::vector<Benchmark> benchmarks(branch.benchmarks);
    for (Benchmark& benchmark : benchmarks) {
        benchmark.specs = {{.key = "time", .threshold = threshold, .margin = rules.margin_for(threshold)}};
        const auto machine = std::make_shared<Machine>(noise.start(random.next()));
        const double effect = &benchmark == &benchmarks.back() ? branch.effect : 0;
        benchmark.a.runner = std::make_unique<SimulatedRunner>(machine, 1);
        benchmark.b.runner = std::make_unique<SimulatedRunner>(
            machine, (1 + effect) * std::exp(branch.layout * normal(random)));
    }
    return benchmarks;
}

}  // namespace

std::vector<Row> gate(const Noise& noise, const Branch& branch, Random& random) {
    std::vector<Benchmark> benchmarks = benchmarks_of(noise, branch, random);
    const auto pair = [&](std::size_t place) {
        std::pair<Sample, Sample> samples;
        const bool b_first = random.coin();
        for (const bool is_b : {b_first, !b_first})
            (is_b ? samples.second : samples.first) =
                (is_b ? benchmarks[place].b : benchmarks[place].a).runner->run({});
        (b_first ? samples.second : samples.first).ran_first = true;
        return std::optional(std::move(samples));
    };
    std::vector<std::shared_ptr<PairSource>> sources;
    sources.reserve(benchmarks.size());
    for (std::size_t place = 0; place < benchmarks.size(); ++place)
        sources.push_back(
            std::make_shared<GivenPairs>([&, place](bool, std::size_t) { return pair(place); }));
    Comparison comparison(benchmarks, sources, Alpha(defaults::alpha), random.next());
    Progress silence;
    for (std::size_t round = 0; round < branch.most_pairs && comparison.run_round(silence); ++round) {
    }
    return comparison.rows();
}

std::vector<Row> gate_on_shared_budget(const Noise& noise, const Branch& branch, Random& random) {
    std::vector<Benchmark> benchmarks = benchmarks_of(noise, branch, random);
    Sampler sampler({.warmups = 0, .seed = random.next()},
                    {.runs = 2 * branch.most_pairs * branch.benchmarks}, [] { return 0.0; });
    Comparison comparison(benchmarks, sampler, Alpha(defaults::alpha), random.next());
    Progress silence;
    while (comparison.run_round(silence)) {
    }
    return comparison.rows();
}

bool is_red(std::vector<Row> rows) {
    Report report;
    report.rows = std::move(rows);
    ci::close_gate(report, {});
    return !passes(report);
}

}  // namespace regress::simulation
