#include "search/single_run_search.hpp"

#include <cmath>

#include "search/commit_paths.hpp"
#include "stats/summary.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/simulation.hpp"

using namespace regress;
using namespace regress::search;
using simulation::Blame;
using simulation::History;
using stats::Random;

namespace {

using Blamed = std::vector<std::vector<Node>>;

Blame hunt(const History& history, const std::string& noise, Random& random) {
    return simulation::bisect(simulation::noise_named(noise).start(random.next()), history, 6000, random);
}

History with_one_step(double effect, Random& random) {
    return {.graph = Graph::chain(257),
            .steps = {{1 + random.below(256), {effect}}},
            .costs = {2, 1},
            .runs_a_build = 30};
}

// The runs that a search asks for show a doubling at a harmless commit. Only those that a coin chose are
// true.
class DeceivingPrograms : public simulation::Programs {
public:
    using Programs::Programs;

    SingleRun run_alone(Point point) override {
        SingleRun run = Programs::run_alone(point);
        if (!is_fresh_ && point >= 3) run.value *= 2;
        return run;
    }

    SingleRun run_either(PointPair points) override {
        is_fresh_ = true;
        const SingleRun run = Programs::run_either(points);
        is_fresh_ = false;
        return run;
    }

private:
    bool is_fresh_ = false;
};

}  // namespace

TEST_CASE("a doubling among 256 commits takes about as many runs as by hand, under any noise") {
    Random random(1);
    for (const simulation::Noise& noise : simulation::noises()) {
        CAPTURE(noise.name);
        std::vector<double> runs;
        for (int trial = 0; trial < 9; ++trial) {
            const History history = with_one_step(1, random);
            const Blame blame = hunt(history, noise.name, random);
            CHECK(blame.blamed == Blamed{{history.steps.front().first}});
            runs.push_back(static_cast<double>(blame.runs));
        }
        CHECK(stats::median(runs) <= 35);
    }
}

TEST_CASE("a coarse clock's tick is not taken for a plain step") {
    Random random(7);
    std::vector<double> builds;
    for (int trial = 0; trial < 15; ++trial) {
        const History history = with_one_step(0.05, random);
        const Blame blame = hunt(history, "coarse clock", random);
        CHECK((blame.blamed.empty() || blame.blamed == Blamed{{history.steps.front().first}}));
        builds.push_back(static_cast<double>(blame.builds));
    }
    CHECK(stats::median(builds) <= 13);
}

TEST_CASE("cold first runs cost runs, and mislead nobody") {
    Random random(2);
    const double cold_start = GENERATE(0.4, 1.0, 5.0);
    const double effect = GENERATE(1.0, -0.5);
    for (int trial = 0; trial < 4; ++trial) {
        History history = with_one_step(effect, random);
        history.cold_start = cold_start;
        const Blame blame = hunt(history, "quiet", random);
        CHECK(blame.blamed == Blamed{{history.steps.front().first}});
        CHECK(blame.runs <= 45);
        CHECK(blame.builds <= 11);
    }
}

TEST_CASE("single runs follow a step into its branch, and past commits that do not build or run") {
    Random random(3);
    for (int trial = 0; trial < 10; ++trial) {
        const Node culprit = 8 * random.below(32) + 2 + random.below(5);
        History history{.graph = simulation::merged_branches(32, random), .steps = {{culprit, {0.5}}}};
        history.broken = {128};
        history.crashing = {64, 192};
        const Blame blame = hunt(history, "quiet", random);
        REQUIRE(blame.blamed.size() == 1);
        CHECK(std::ranges::count(blame.blamed.front(), culprit) == 1);
        CHECK(blame.builds <= 14);
    }
}

TEST_CASE("a favourite within a branch is tried at once, and any other culprit is still found") {
    Random random(6);
    History history{
        .graph = simulation::merged_branches(32, random), .steps = {{100, {0.5}}}, .favoured = {100}};
    const Blame favoured = hunt(history, "quiet", random);
    CHECK(favoured.blamed == Blamed{{100}});
    CHECK(favoured.builds == 4);
    for (const Node culprit : {3, 83, 90, 96, 98, 103, 104, 250}) {
        history.steps = {{culprit, {0.5}}};
        CHECK(hunt(history, "quiet", random).blamed == Blamed{{culprit}});
    }
}

TEST_CASE("a second step beside a plain one is found too, on either side of it") {
    Random random(4);
    const double second = GENERATE(0.1, 1.0);
    const Node place = GENERATE(20, 200);
    const History history{.graph = Graph::chain(257), .steps = {{100, {1}}, {place, {second}}}};
    const Blame blame = hunt(history, "quiet", random);
    CHECK(blame.blamed == Blamed{{std::min<Node>(place, 100)}, {std::max<Node>(place, 100)}});
    CHECK(blame.residual == Approx(1).margin(0.03));
}

TEST_CASE("a search whose model has been deceived blames a harmless commit no more often than alpha") {
    constexpr int trials = 20;
    constexpr double alpha = 0.1;
    Random random(5);
    const History history{.graph = Graph::chain(5), .layout = 0};
    int searched = 0;
    int blamed = 0;
    for (const simulation::Noise& noise : simulation::noises()) {
        for (int trial = 0; trial < trials; ++trial) {
            DeceivingPrograms programs(history, noise.start(random.next()), 1000, random);
            CommitPaths paths(history.graph, Branches::enter);
            programs.build(0);
            programs.build(4);
            SingleRunSearch search(programs, {.ends = {0, 4}});
            search.warm_ends_up();
            std::vector<stats::Pair> pairs;
            while (pairs.size() < 4)
                pairs.push_back({programs.run_alone(0).value, programs.run_alone(4).value});
            if (!search.plain_change(pairs, 0.02)) continue;
            stats::Alpha all(alpha);
            search.search(paths.path({0, 4}), paths, all);
            searched += all.left() < alpha ? 1 : 0;
            blamed += search.cause() ? 1 : 0;
        }
    }
    CHECK(searched > 4 * trials);
    CHECK(blamed <= alpha * searched);
}
