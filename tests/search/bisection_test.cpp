#include "search/bisection.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/simulation.hpp"

using namespace regress;
using simulation::Blame;
using simulation::History;
using Nodes = std::vector<Node>;

namespace {

Blame search(const History& history, Random& random, const std::string& noise = "heavy tails") {
    return simulation::bisect(simulation::noise_named(noise).start(random.next()), history, 6000, random);
}

}  // namespace

TEST_CASE("the search names a planted step under any noise") {
    Random random(1);
    for (const simulation::Noise& noise : simulation::noises()) {
        CAPTURE(noise.name);
        for (int trial = 0; trial < 25; ++trial) {
            const Node culprit = 1 + random.below(255);
            const Blame outcome = search({Graph::chain(256), {{culprit, {0.1}}}}, random, noise.name);
            REQUIRE(outcome.blamed == Nodes{culprit});
        }
    }
}

TEST_CASE("every position of every short history is found with few builds") {
    Random random(2);
    for (std::size_t size = 2; size <= 9; ++size) {
        for (Node culprit = 1; culprit < size; ++culprit) {
            const double effect = random.coin() ? 0.3 : -0.3;
            const Blame outcome = search({Graph::chain(size), {{culprit, {effect}}}}, random, "quiet");
            REQUIRE(outcome.blamed == Nodes{culprit});
            REQUIRE(outcome.builds <= 5);
            REQUIRE(outcome.explained == Approx(1).margin(0.1));
        }
    }
}

TEST_CASE("equal ends blame nobody and cost no further build") {
    Random random(3);
    int searched = 0;
    for (int trial = 0; trial < 500; ++trial) {
        const Blame outcome = search({.graph = Graph::chain(64), .layout = 0}, random);
        REQUIRE(outcome.blamed.empty());
        searched += outcome.builds > 2 ? 1 : 0;
    }
    CHECK(searched <= 5);
}

TEST_CASE("a slow creep blames nobody") {
    History history{Graph::chain(65)};
    for (Node node = 1; node < 65; ++node) history.steps.push_back({node, {0.003}});
    history.layout = 0;
    Random random(4);
    for (int trial = 0; trial < 10; ++trial) REQUIRE(search(history, random, "quiet").blamed.empty());
}

TEST_CASE("one of two steps is said to explain its own part") {
    Random random(5);
    const Blame outcome = search({Graph::chain(100), {{20, {0.2}}, {70, {0.2}}}}, random, "quiet");
    CHECK((outcome.blamed == Nodes{20} || outcome.blamed == Nodes{70}));
    CHECK(outcome.explained == Approx(0.5).margin(0.1));
}

TEST_CASE("broken commits before the culprit stay candidates") {
    Random random(6);
    CHECK(search({Graph::chain(32), {{17, {0.2}}}, {15, 16}}, random).blamed == Nodes{15, 16, 17});
    CHECK(search({Graph::chain(32), {{25, {0.2}}}, {15, 16}}, random).blamed == Nodes{25});
}

TEST_CASE("the search takes a graph with merges") {
    const Graph diamond({{}, {0}, {0}, {1}, {2}, {3, 4}, {5}});
    Random random(7);
    for (Node culprit = 1; culprit < diamond.size(); ++culprit) {
        CHECK(search({diamond, {{culprit, {0.2}}}}, random).blamed == Nodes{culprit});
    }
}
