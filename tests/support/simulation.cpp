#include "tests/support/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>
#include <utility>

namespace regress::simulation {
namespace {

// A machine whose runs take exp(log_noise(random, run)) times their due.
template <typename LogNoise>
Noise with_log_noise(std::string name, LogNoise log_noise) {
    return {std::move(name), [log_noise](std::uint64_t seed) -> Machine {
                return [log_noise, random = Random(seed), run = 0.0](double factor) mutable {
                    return factor * std::exp(log_noise(random, ++run));
                };
            }};
}

Machine coarse_clock(std::uint64_t seed) {
    Random random(seed);
    const double ticks = 10 + random.uniform();
    return [ticks, random](double factor) mutable {
        // A run starts anywhere within a tick.
        return std::floor(ticks * factor * std::exp(0.01 * normal(random)) + random.uniform());
    };
}

double factor_of(Planted planted, Random& random) {
    return random.uniform() < planted.share ? 1 + planted.effect : 1;
}

std::pair<double, double> run_pair(const Machine& machine, double a, double b, Random& random) {
    const bool b_first = random.coin();
    const double first = machine(b_first ? b : a);
    const double second = machine(b_first ? a : b);
    return b_first ? std::pair(second, first) : std::pair(first, second);
}

// The commits of a history as programs.
class Programs {
public:
    Programs(const History& history, Random& random) : history_(&history), random_(&random) {
        for (Node node = 0; node < history.graph.size(); ++node)
            layout_.push_back(1 + history.layout * normal(random));
    }

    std::pair<double, double> run(const Machine& machine, Probe probe) {
        const double a = factor(probe.a);
        const double b = factor(probe.b);
        return run_pair(machine, a, b, *random_);
    }

private:
    double factor(Node node) {
        auto [held, is_new] = held_.try_emplace(node);
        if (is_new) held->second = history_->graph.held_by(node);
        double product = layout_[node];
        for (const auto& [at, planted] : history_->steps)
            product *= held->second[at] ? factor_of(planted, *random_) : 1;
        return product;
    }

    const History* history_;
    Random* random_;
    std::vector<double> layout_;
    std::map<Node, std::vector<bool>> held_;
};

}  // namespace

double normal(Random& random) {
    const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
    return radius * std::cos(2 * std::numbers::pi * random.uniform());
}

const std::vector<Noise>& noises() {
    static const std::vector<Noise> all{
        with_log_noise("quiet", [](Random& random, double) { return 0.005 * normal(random); }),
        with_log_noise("heavy tails",
                       [](Random& random, double) {
                           const double stall = 0.02 * (std::pow(1 - random.uniform(), -0.8) - 1);
                           return 0.02 * normal(random) + std::log1p(stall);
                       }),
        with_log_noise("two modes",
                       [](Random& random, double) {
                           const double mode = random.uniform() < 0.3 ? 0.25 : 0;
                           return mode + 0.01 * normal(random);
                       }),
        with_log_noise("drift", [](Random& random,
                                   double run) { return 0.3 * std::sin(run / 25) + 0.02 * normal(random); }),
        with_log_noise(
            "alternating",
            [](Random& random, double run) { return 0.04 * std::fmod(run, 2) + 0.015 * normal(random); }),
        {"coarse clock", coarse_clock},
    };
    return all;
}

const Noise& noise_named(const std::string& name) {
    const auto found = std::ranges::find(noises(), name, &Noise::name);
    if (found == noises().end()) throw std::invalid_argument(name);
    return *found;
}

PairedTest compare(const Machine& machine, Planted planted, const Criteria& criteria, std::size_t most_pairs,
                   Random& random) {
    PairedTest test(criteria, random.next());
    while (!test.settled() && test.pairs() < most_pairs) {
        const auto [a, b] = run_pair(machine, 1, factor_of(planted, random), random);
        test.add(a, b);
    }
    return test;
}

Blame bisect(const Machine& machine, const History& history, std::size_t most_runs, Random& random) {
    const Criteria criteria;
    Programs programs(history, random);
    Blame outcome{.builds = 2};

    Ends ends;
    PairedTest test(criteria, random.next());
    for (; !test.settled() && outcome.runs < most_runs; outcome.runs += 2) {
        const auto [good, bad] = programs.run(machine, {Graph::good, history.graph.bad()});
        test.add(ends.good.emplace_back(good), ends.bad.emplace_back(bad));
    }
    if (test.change() != Change::up && test.change() != Change::down) return outcome;
    ends.finding = test.finding();

    Bisection search(history.graph, ends, criteria.threshold, criteria.alpha, random.next());
    for (Step step = search.next(); step.kind != Step::Kind::stop && outcome.runs < most_runs;
         step = search.next()) {
        if (step.kind == Step::Kind::measure) {
            const auto [a, b] = programs.run(machine, step.probe);
            search.record(step.probe, a, b);
            outcome.runs += 2;
            continue;
        }
        ++outcome.builds;
        if (std::ranges::count(history.broken, step.node) > 0) {
            search.mark_unusable(step.node);
        } else {
            search.mark_built(step.node);
        }
    }
    if (const auto& trial = search.confirmation(); trial && search.confirmed()) {
        outcome.blamed = trial->candidates;
        outcome.explained = search.share_explained(trial->probe);
    }
    return outcome;
}

}  // namespace regress::simulation
