// How likely each commit is to be the culprit. One wrong answer ruins a binary search; a belief only
// leans the wrong way for a while. It steers the search and promises nothing: the confirmation does that.
#pragma once

#include <cstddef>
#include <vector>

#include "search/graph.hpp"

namespace regress {

// Two built nodes to run as a pair.
struct Probe {
    Node a = 0;
    Node b = 0;

    auto operator<=>(const Probe&) const = default;
};

struct Observation {
    Probe probe;
    double log_ratio = 0;
    double noise = 0;
};

// Suspects that the built nodes cannot tell apart.
struct Group {
    std::vector<Node> nodes;  // oldest first
    double probability = 0;
};

class Belief {
public:
    // Every suspect starts out equally likely, with a step of about `effect`, a log ratio.
    Belief(const Graph& graph, std::vector<Node> built, double effect);

    // Both nodes of the probe are among the built ones.
    void observe(const Observation& observation);

    [[nodiscard]] const Group& likeliest() const;

    // The probability of the group that holds this suspect.
    [[nodiscard]] double probability_around(Node suspect) const;

    // The pair whose outcome is hardest to predict, and so tells most.
    [[nodiscard]] Probe best_probe() const;

private:
    struct Hypotheses {
        std::vector<bool> held_by;       // for each built node, whether it holds the group's change
        std::vector<double> log_weight;  // for each size of step
    };

    [[nodiscard]] std::size_t place_of(Node node) const;
    void normalise();

    std::vector<Node> built_;
    std::vector<double> steps_;
    std::vector<Group> groups_;
    std::vector<Hypotheses> hypotheses_;  // one for each group
};

}  // namespace regress
