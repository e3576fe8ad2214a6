#include "tests/support/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>
#include <utility>

#include <fstream>
#include <iterator>
#include <memory>
#include "search/commit_paths.hpp"
#include "search/split.hpp"
#include "util/errors.hpp"

namespace regress::simulation {

using namespace search;
using namespace stats;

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
    const double scatter = planted.spread > 0 ? std::exp(planted.spread * normal(random)) : 1;
    return scatter * (random.uniform() < planted.share ? 1 + planted.effect : 1);
}

Pair run_pair(const Machine& machine, double a, double b, Random& random) {
    const bool b_first = random.coin();
    const double first = machine(b_first ? b : a);
    const double second = machine(b_first ? a : b);
    return b_first ? Pair{second, first, Order::b_first} : Pair{first, second, Order::a_first};
}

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

Noise replay(const std::filesystem::path& file) {
    std::ifstream input(file);
    const auto timings = std::make_shared<std::vector<double>>(std::istream_iterator<double>(input),
                                                               std::istream_iterator<double>());
    if (timings->empty() || !input.eof()) {
        throw UsageError(fmt::format("{}:{}: expected a timing; give one number a line", file.string(),
                                     timings->size() + 1));
    }
    return {file.stem().string(), [timings](std::uint64_t seed) -> Machine {
                return [timings, at = seed % timings->size()](double factor) mutable {
                    return factor * (*timings)[at++ % timings->size()];
                };
            }};
}

PairedTest compare(const Machine& machine, Planted planted, const TestParams& test_params,
                   std::size_t most_pairs, Random& random) {
    PairedTest test(test_params, random.next());
    while (!test.settled() && test.runs() < 2 * most_pairs) {
        if (test.prefers_lone_runs()) {
            const bool is_b = random.coin();
            test.add(Run{machine(is_b ? factor_of(planted, random) : 1), is_b});
        } else {
            test.add(run_pair(machine, 1, factor_of(planted, random), random));
        }
    }
    return test;
}

Graph merged_branches(std::size_t branches, Random& random) {
    std::vector<std::vector<Node>> parents(1);
    for (std::size_t branch = 0; branch < branches; ++branch) {
        parents.push_back({8 * (branch - std::min<std::size_t>(branch, random.below(4)))});
        while (parents.size() % 8 != 0) parents.push_back({parents.size() - 1});
        parents.push_back({8 * branch, parents.size() - 1});
    }
    return Graph(std::move(parents));
}

Programs::Programs(const History& history, Machine machine, std::size_t most_runs, Random& random)
    : history_(&history), machine_(std::move(machine)), most_runs_(most_runs), random_(&random) {}

BuildStatus Programs::status(Point point) const {
    const auto found = statuses_.find(point);
    return found != statuses_.end() ? found->second : BuildStatus::unbuilt;
}

void Programs::build_ahead(const std::vector<Point>& points) {
    const double start = seconds_;
    for (const Point point : points) build(point);
    const double builds = std::round((seconds_ - start) / history_->costs.build);
    seconds_ = start + std::ceil(builds / static_cast<double>(history_->nodes)) * history_->costs.build;
}

bool Programs::build(Point point) {
    if (!statuses_.contains(point)) {
        seconds_ += history_->costs.build;
        for (std::size_t run = 0; run < history_->runs_a_build; ++run) machine_(1);
    }
    const bool broken = std::ranges::count(history_->broken, point) > 0;
    return statuses_.try_emplace(point, broken ? BuildStatus::unusable : BuildStatus::built).first->second ==
           BuildStatus::built;
}

double Programs::factor(Point point) {
    if (!programs_.contains(point)) {
        auto& [layout, steps] = programs_[point];
        layout = 1 + history_->layout * normal(*random_);
        const std::vector<bool> held = history_->graph.held_by(point);
        for (const auto& [at, planted] : history_->steps) {
            if (held[at]) steps.push_back(planted);
        }
    }
    double product = programs_[point].first;
    for (const Planted planted : programs_[point].second) product *= factor_of(planted, *random_);
    return product;
}

void Programs::start_run(Point point) {
    if (runs_ >= most_runs_) throw std::out_of_range("the budget has ended");
    ++runs_;
    if (status(point) != BuildStatus::built) throw std::logic_error("a point runs only once it is built");
    if (std::ranges::count(history_->crashing, point) == 0) return;
    statuses_[point] = BuildStatus::unusable;
    throw Unusable(point);
}

void Programs::warm_up(PointPair points) {
    for (const Point point : {points.a, points.b}) {
        if (!warm_.contains(point)) run_alone(point);
    }
}

SingleRun Programs::run_alone(Point point) {
    start_run(point);
    seconds_ += history_->costs.pair / 2;
    const bool is_cold = warm_.insert(point).second;
    return {point, machine_(factor(point) * (is_cold ? 1 + history_->cold_start : 1)), is_cold};
}

SingleRun Programs::run_either(PointPair points) {
    warm_up(points);
    return run_alone(random_->coin() ? points.b : points.a);
}

Pair Programs::run(PointPair points, Freshness /*freshness*/) {
    warm_up(points);
    start_run(points.a);
    start_run(points.b);
    if (pairs_ahead_[points] == 0) {
        pairs_ahead_[points] = history_->nodes;
        seconds_ += history_->costs.pair;
    }
    --pairs_ahead_[points];
    const double a = factor(points.a);
    return run_pair(machine_, a, factor(points.b), *random_);
}

bool Programs::are_identical(PointPair points) const {
    return history_->artifact && history_->artifact(points.a) == history_->artifact(points.b);
}

std::optional<EndsComparison> Programs::compare_ends(
    PointPair points, const std::function<bool(std::span<const Pair>)>& is_answered) {
    build(points.a);
    build(points.b);
    EndsComparison ends{points};
    PairedTest test({}, random_->next());
    while (!test.settled() && runs_ + 2 <= most_runs_) {
        test.add(ends.pairs.emplace_back(run(points, Freshness::fresh)));
        if (is_answered(ends.pairs)) return std::nullopt;
    }
    ends.result = test.result();
    return test.change() == Change::up || test.change() == Change::down ? std::optional(ends) : std::nullopt;
}

Blame bisect(const Machine& machine, const History& history, std::size_t most_runs, Random& random) {
    Programs programs(history, machine, most_runs, random);
    CommitPaths paths(history.graph, Branches::enter);
    paths.favour(history.favoured);
    const Path path = paths.path({history.good, history.graph.size() - 1});
    if (history.nodes > 1) {
        const auto status = [&](Point point) { return programs.status(point); };
        programs.build_ahead(first_builds(path, status, history.nodes));
    }
    const PointPair points = ends_of(path);
    const double threshold = TestParams().threshold;
    const bool runs_singly = history.nodes == 1;
    Alpha alpha(TestParams().alpha);
    SingleRunSearch singles(programs, {points, Change::up, history.effort, Random(random).next()});
    std::optional<CulpritSearch> paired;
    Blame outcome;
    try {
        programs.build(points.a);
        programs.build(points.b);
        if (runs_singly) singles.warm_ends_up();
        const auto ends = programs.compare_ends(points, [&](std::span<const Pair> pairs) {
            if (runs_singly && singles.plain_change(pairs, threshold)) singles.search(path, paths, alpha);
            return singles.is_complete();
        });
        if (ends) {
            outcome.residual = ends->result.ratio.value_or(1);
            paired.emplace(programs, *ends, threshold, std::move(alpha), random.next(), history.effort);
            paired->take_over(singles.as_pairs(), singles.cause_towards(ends->result.change));
            paired->search(path, paths);
        }
    } catch (const std::out_of_range&) {
        outcome.gradual = false;
    }
    if (singles.is_complete()) outcome.residual = singles.ratio_of_ends();
    SearchResult found = paired ? paired->outcome() : singles.outcome();
    if (!paired && !singles.is_complete()) found.causes.clear();
    std::ranges::sort(found.causes, {}, [](const Confirmation& cause) { return cause.points.b; });
    for (const Confirmation& cause : found.causes) {
        outcome.blamed.push_back(paths.between(cause.points, cause.parts));
        const TestResult result = cause.result();
        outcome.ratios.push_back(result.ratio.value_or(0));
        outcome.intervals.push_back(result.interval.value_or(Interval()));
        if (!cause.is_undone) outcome.residual /= result.ratio.value_or(1);
    }
    outcome.gradual = found.residual == Residual::gradual;

    outcome.overlooked = found.overlooked;
    outcome.trusted_identical_builds = found.trusts_identical_builds;
    outcome.runs = programs.runs();
    outcome.builds = programs.builds();
    outcome.seconds = programs.seconds();
    return outcome;
}

}  // namespace regress::simulation
