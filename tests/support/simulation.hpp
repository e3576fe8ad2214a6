// Simulated machines and whole simulated jobs, for the tests and for bench/.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "search/bisection.hpp"
#include "stats/paired_test.hpp"
#include "stats/random.hpp"

namespace regress::simulation {

// Gives the reading of the next run, for a program that is `factor` times as slow as the reference.
using Machine = std::function<double(double factor)>;

struct Noise {
    std::string name;
    std::function<Machine(std::uint64_t seed)> start;
};

// Quiet, heavy tails, two modes, drift, a period of two runs, and a coarse clock.
const std::vector<Noise>& noises();
const Noise& noise_named(const std::string& name);

double normal(Random& random);

// B is slower by `effect` in `share` of its runs.
struct Planted {
    double effect = 0;
    double share = 1;
};

// Runs pairs in random order until the test settles or has `most_pairs`.
PairedTest compare(const Machine& machine, Planted planted, const Criteria& criteria, std::size_t most_pairs,
                   Random& random);

struct History {
    Graph graph;
    std::vector<std::pair<Node, Planted>> steps;
    std::vector<Node> broken;
    double layout = 0.002;  // the standard deviation of each commit's own lasting change
};

struct Blame {
    std::vector<Node> blamed;  // empty if nothing was confirmed
    double explained = 0;
    std::size_t runs = 0;
    std::size_t builds = 0;
};

// Checks the ends, then searches, with the default threshold and alpha.
Blame bisect(const Machine& machine, const History& history, std::size_t most_runs, Random& random);

}  // namespace regress::simulation
