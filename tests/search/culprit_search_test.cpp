#include "search/culprit_search.hpp"

#include <cmath>
#include <numeric>
#include <set>

#include "stats/summary.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/simulation.hpp"

using namespace regress;
using namespace regress::search;
using namespace regress::stats;
using simulation::Blame;
using simulation::History;
using Nodes = std::vector<Node>;
using Causes = std::vector<Nodes>;

namespace {

Blame search_in(const History& history, Random& random, const std::string& noise = "heavy tails") {
    return simulation::bisect(simulation::noise_named(noise).start(random.next()), history, 6000, random);
}

Nodes nodes_from(Node first, Node last) {
    Nodes nodes(last + 1 - first);
    std::iota(nodes.begin(), nodes.end(), first);
    return nodes;
}

History gradual_history(std::size_t commits, double each) {
    History history{.graph = Graph::chain(commits + 1), .layout = 0};
    for (Node node = 1; node <= commits; ++node) history.steps.push_back({node, {each}});
    return history;
}

}  // namespace

TEST_CASE("the search names a planted step under any noise") {
    Random random(1);
    int wrong = 0;
    for (const simulation::Noise& noise : simulation::noises()) {
        CAPTURE(noise.name);
        int right = 0;
        for (int trial = 0; trial < 25; ++trial) {
            const Node culprit = 1 + random.below(255);
            const Blame outcome = search_in({Graph::chain(256), {{culprit, {0.1}}}}, random, noise.name);
            (outcome.blamed == Causes{{culprit}} ? right : wrong) += outcome.blamed.empty() ? 0 : 1;
        }
        CHECK(right >= 24);
    }
    CHECK(wrong <= 1);  // of 150, at an alpha of 1%
}

TEST_CASE("every position of every short history is found with few builds") {
    Random random(2);
    for (std::size_t size = 2; size <= 9; ++size) {
        for (Node culprit = 1; culprit < size; ++culprit) {
            const double effect = random.coin() ? 0.3 : -0.3;
            const Blame outcome = search_in({Graph::chain(size), {{culprit, {effect}}}}, random, "quiet");
            REQUIRE(outcome.blamed == Causes{{culprit}});
            REQUIRE(outcome.builds <= 5);
            REQUIRE(outcome.residual == Approx(1).margin(0.02));
        }
    }
}

TEST_CASE("equal ends blame nobody and cost no further build") {
    Random random(3);
    int searched = 0;
    for (int trial = 0; trial < 500; ++trial) {
        const Blame outcome = search_in({.graph = Graph::chain(64), .layout = 0}, random);
        REQUIRE(outcome.blamed.empty());
        searched += outcome.builds > 2 ? 1 : 0;
    }
    CHECK(searched <= 10);  // alpha, and two standard errors
}

TEST_CASE("a gradual change is called gradual, also beside a step") {
    Random random(4);
    for (int trial = 0; trial < 5; ++trial) {
        History history = gradual_history(128, 0.0015);
        const Blame alone = search_in(history, random, "quiet");
        REQUIRE(alone.blamed.empty());
        REQUIRE(alone.gradual);

        const Node culprit = 1 + random.below(128);
        history.steps.push_back({culprit, {0.2}});
        const Blame beside = search_in(history, random, "quiet");
        REQUIRE(beside.blamed == Causes{{culprit}});
        REQUIRE(beside.gradual);
        REQUIRE(beside.residual == Approx(1.21).margin(0.02));
    }
}

TEST_CASE("every one of several steps is found with its own size") {
    Random random(5);
    for (int trial = 0; trial < 30; ++trial) {
        std::map<Node, double> effects;
        for (std::size_t count = 2 + random.below(3); effects.size() < count;)
            effects[1 + random.below(99)] = 0.06 * std::pow(30, random.uniform());
        History history{Graph::chain(100)};
        Causes truth;
        for (const auto& [node, effect] : effects) {
            history.steps.push_back({node, {effect}});
            truth.push_back({node});
        }
        const Blame outcome = search_in(history, random, "quiet");
        REQUIRE(outcome.blamed == truth);
        for (std::size_t i = 0; i < truth.size(); ++i)
            REQUIRE(outcome.ratios[i] == Approx(1 + effects[truth[i][0]]).epsilon(0.02));
    }
}

TEST_CASE("beside a large step, much noise ends the search for a small one, and says what it may hide") {
    Random random(15);
    const auto in_much_noise = [&](History history) {
        history.effort = Effort::thorough;
        const auto machine = [&](double factor) {
            return factor * std::exp(0.15 * simulation::normal(random));
        };
        return simulation::bisect(machine, history, 20000, random);
    };
    std::vector<double> runs;
    std::vector<double> overlooked;
    for (int trial = 0; trial < 20; ++trial) {
        const Blame alone = in_much_noise({Graph::chain(17), {{11, {4}}}});
        REQUIRE(alone.blamed == Causes{{11}});
        runs.push_back(static_cast<double>(alone.runs));
        overlooked.push_back(alone.overlooked);
        REQUIRE(in_much_noise({Graph::chain(17), {{4, {0.3}}, {11, {4}}}}).blamed == Causes{{4}, {11}});
    }
    CHECK(median(runs) < 400);
    CHECK(median(overlooked) > 0.02);
    CHECK(std::ranges::max(overlooked) < 0.2);
}

TEST_CASE("a doubling takes few runs, and an evident second cause is still found") {
    Random random(1);
    const auto search_in = [&](const History& history) {
        return simulation::bisect(simulation::noise_named("heavy tails").start(random.next()), history, 12000,
                                  random);
    };
    std::vector<double> runs;
    for (int trial = 0; trial < 30; ++trial) {
        const Blame alone = search_in({Graph::chain(257), {{99, {1}}}});
        REQUIRE(alone.blamed == Causes{{99}});
        runs.push_back(static_cast<double>(alone.runs));
        REQUIRE(search_in({Graph::chain(257), {{40, {0.3}}, {99, {1}}}}).blamed == Causes{{40}, {99}});
    }
    CHECK(median(runs) < 130);
}

TEST_CASE("a large step whose size varies with the machine's state leaves no residual to search") {
    Random random(17);
    for (const double later : {0.9, 1.1}) {
        const auto after_the_ends = [&](const History& history) {
            const auto machine = [&, runs = 0](double factor) mutable {
                return std::pow(factor, ++runs > 24 ? later : 1) *
                       std::exp(0.02 * simulation::normal(random));
            };
            return simulation::bisect(machine, history, 20000, random);
        };
        std::vector<double> runs;
        int is_gradual = 0;
        for (int trial = 0; trial < 20; ++trial) {
            const Blame alone = after_the_ends({Graph::chain(65), {{40, {29}}}});
            REQUIRE(alone.blamed == Causes{{40}});
            is_gradual += alone.gradual ? 1 : 0;
            runs.push_back(static_cast<double>(alone.runs));
            REQUIRE(after_the_ends({Graph::chain(65), {{40, {29}}, {50, {0.2}}}}).blamed ==
                    Causes{{40}, {50}});
        }
        CHECK(is_gradual <= 2);
        CHECK(median(runs) < 200);
    }
}

TEST_CASE("a large step's interval says that it is large") {
    Random random(16);
    for (int trial = 0; trial < 30; ++trial) {
        const Blame outcome = search_in({Graph::chain(17), {{11, {4}}}}, random, "quiet");
        REQUIRE(outcome.intervals.at(0).low > 3);
        REQUIRE(outcome.intervals.at(0).high < 8);
    }
}

TEST_CASE("a commit that improved things is not blamed for a regression") {
    Random random(6);
    for (int trial = 0; trial < 40; ++trial) {
        const Node slower = 1 + random.below(63);
        const Node faster = 1 + (slower + random.below(62)) % 63;
        const Blame outcome = search_in({Graph::chain(64), {{slower, {0.5}}, {faster, {-0.2}}}}, random);
        REQUIRE(outcome.blamed == Causes{{slower}});
    }
}

TEST_CASE("commits that do not build or run leave exactly their neighbours as candidates") {
    Random random(7);
    for (int trial = 0; trial < 60; ++trial) {
        const Node culprit = 1 + random.below(39);
        History history{Graph::chain(40), {{culprit, {0.3}}}};
        std::set<Node> unusable;
        while (unusable.size() < 12) unusable.insert(1 + random.below(38));
        for (const Node node : unusable) (random.coin() ? history.broken : history.crashing).push_back(node);
        Node first = culprit;
        Node last = culprit;
        while (unusable.contains(first - 1)) --first;
        while (unusable.contains(last)) ++last;
        REQUIRE(search_in(history, random, "quiet").blamed == Causes{nodes_from(first, last)});
    }
}

TEST_CASE("a long broken segment costs few builds") {
    Random random(8);
    const Blame beside =
        search_in({Graph::chain(1000), {{900, {0.3}}}, nodes_from(300, 700)}, random, "quiet");
    CHECK(beside.blamed == Causes{{900}});
    CHECK(beside.builds <= 15);
    const Blame within =
        search_in({Graph::chain(1000), {{450, {0.3}}}, nodes_from(300, 700)}, random, "quiet");
    CHECK(within.blamed == Causes{nodes_from(300, 701)});
    CHECK(within.builds <= 35);
}

TEST_CASE("any commit of any graph is found, merges too") {
    Random random(9);
    for (int trial = 0; trial < 150; ++trial) {
        // The tips are merged in the end, so that the last commit holds them all.
        std::vector<std::vector<Node>> parents{{}, {0}};
        std::set<Node> tips{1};
        while (parents.size() < 30 || tips.size() > 1) {
            const Node node = parents.size();
            std::vector<Node> from{node < 30 ? random.below(node) : *tips.begin()};
            if (const Node other = *tips.rbegin(); other != from[0] && (node >= 30 || random.coin()))
                from.push_back(other);
            for (const Node parent : from) tips.erase(parent);
            tips.insert(node);
            parents.push_back(from);
        }
        const Node culprit = 1 + random.below(parents.size() - 1);
        REQUIRE(search_in({Graph(parents), {{culprit, {0.2}}}}, random, "quiet").blamed == Causes{{culprit}});
    }
}

TEST_CASE("a merge is not blamed for what its two sides did") {
    const Graph diamond({{}, {0}, {0}, {1}, {2}, {3, 4}, {5}});
    Random random(10);
    CHECK(search_in({diamond, {{1, {0.2}}, {4, {0.2}}}}, random, "quiet").blamed == Causes{{1}, {4}});
    const Blame both = search_in({diamond, {{4, {0.2}}, {5, {0.1}}}}, random, "quiet");
    REQUIRE(both.blamed == Causes{{4}, {5}});
    CHECK(both.ratios[1] == Approx(1.1).epsilon(0.02));
}

TEST_CASE("a branch is not blamed for lacking an improvement from before the good end") {
    const Graph graph({{}, {0}, {0}, {2}, {1, 3}, {4}});
    Random random(11);
    CHECK(search_in({.graph = graph, .steps = {{1, {-0.3}}, {5, {0.2}}}, .good = 1}, random).blamed ==
          Causes{{5}});
}

TEST_CASE("favoured commits are found in fewer builds, and the others still are") {
    Random random(12);
    History history{.graph = Graph::chain(1000), .steps = {{700, {0.3}}}, .favoured = {100, 700}};
    const Blame favoured = search_in(history, random, "quiet");
    CHECK(favoured.blamed == Causes{{700}});
    CHECK(favoured.builds <= 6);
    history.steps = {{333, {0.3}}};
    CHECK(search_in(history, random, "quiet").blamed == Causes{{333}});
}

TEST_CASE("identical builds save runs, unless they behave differently") {
    Random random(13);
    History history{.graph = Graph::chain(256), .steps = {{100, {0.05}}}, .layout = 0};
    std::vector<double> plain;
    std::vector<double> with_twins;
    for (int trial = 0; trial < 100; ++trial) {
        history.artifact = nullptr;
        plain.push_back(static_cast<double>(search_in(history, random).runs));
        history.artifact = [](Node node) { return node < 100 ? 0 : 1; };
        const Blame outcome = search_in(history, random);
        REQUIRE(outcome.blamed == Causes{{100}});
        with_twins.push_back(static_cast<double>(outcome.runs));
    }
    CHECK(median(with_twins) < median(plain));

    for (const Node first_other : {40, 256}) {
        history.artifact = [=](Node node) { return node < first_other ? 0 : 1; };
        const Blame misled = search_in(history, random, "quiet");
        CHECK(misled.blamed == Causes{{100}});
        CHECK_FALSE(misled.trusted_identical_builds);
    }
}

TEST_CASE("dear builds are spared by more runs") {
    Random random(14);
    const auto builds_at = [&](double cost) {
        std::size_t builds = 0;
        for (int trial = 0; trial < 60; ++trial) {
            const History history{
                .graph = Graph::chain(256), .steps = {{1 + random.below(255), {0.1}}}, .costs = {cost, 1}};
            builds += search_in(history, random).builds;
        }
        return builds;
    };
    CHECK(builds_at(1000) < builds_at(0.1));
}

TEST_CASE("several builds at a time cut the rounds of a bisect, and find the same commit") {
    Random random(4);
    for (const auto& [builders, most_rounds] : {std::pair(1U, 13.0), {2U, 9.0}, {3U, 7.0}, {8U, 4.0}}) {
        for (int trial = 0; trial < 5; ++trial) {
            const Node culprit = 1 + random.below(1024);
            History history{Graph::chain(1025), {{culprit, {0.1}}}};
            history.costs = {.build = 1800, .pair = 1e-3};
            history.nodes = builders;
            const Blame blame = simulation::bisect(simulation::noise_named("quiet").start(random.next()),
                                                   history, 12000, random);
            CHECK(blame.blamed == Causes{{culprit}});
            CHECK(std::floor(blame.seconds / 1800) <= most_rounds);
        }
    }
}
