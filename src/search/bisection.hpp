// The search for a culprit, as a machine that says what to do next and is told what happened.
// It builds and runs nothing itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "search/belief.hpp"
#include "search/graph.hpp"
#include "stats/dither.hpp"
#include "stats/noise_scale.hpp"
#include "stats/paired_test.hpp"

namespace regress {

// The comparison that showed the two ends to differ.
struct Ends {
    std::vector<double> good;
    std::vector<double> bad;  // paired with `good`
    Finding finding;
};

struct Step {
    enum class Kind : std::uint8_t { build, measure, stop };

    Kind kind = Kind::stop;
    Node node = 0;  // to build
    Probe probe;    // to run once, in an order that a coin decides
};

// A suspect on trial against its parent, with pairs that played no part in choosing it.
struct Confirmation {
    std::vector<Node> candidates;
    Probe probe;
    PairedTest test;
    std::vector<double> a;
    std::vector<double> b;
};

class Bisection {
public:
    // Both ends are built. All confirmations together blame a harmless commit with chance at most `alpha`.
    Bisection(Graph graph, const Ends& ends, double threshold, double alpha, std::uint64_t seed);

    Step next();

    void mark_built(Node node);

    // The node does not build or does not run. It is not one of the ends.
    void mark_unusable(Node node);

    void record(Probe probe, double a, double b);

    [[nodiscard]] const Group& likeliest() const { return belief_.likeliest(); }

    // The trial under way or won, if any.
    [[nodiscard]] const std::optional<Confirmation>& confirmation() const { return confirmation_; }

    [[nodiscard]] bool confirmed() const;

    // The part of the change between the ends that lies between the probe's two nodes.
    [[nodiscard]] double share_explained(Probe probe) const;

    // About what a quiet benchmark needs for this many nodes, its ends included.
    static std::size_t runs_to_finish(std::size_t nodes, double alpha);

private:
    enum class State : std::uint8_t { untried, built, unusable };

    // The step to look for, as a log ratio, and the least noise to assume around it.
    struct Target {
        double effect;
        double least_noise;
    };

    static Target target_for(const Ends& ends, double threshold);
    void observe(Probe probe, double a, double b);
    void rebuild_belief();
    [[nodiscard]] std::optional<Node> best_split(const Group& group) const;
    [[nodiscard]] Node usable_parent(Node node) const;
    [[nodiscard]] Step build(Node node) const;
    Step put_on_trial(const Group& group);

    Graph graph_;
    double margin_;
    double alpha_left_;
    Change direction_;
    Target target_;
    Random random_;
    std::map<Probe, Dither> dithers_;  // one each, or a step between exact counts would pass for a tick
    NoiseScale noise_;
    std::vector<State> states_;
    std::vector<Observation> observations_;
    std::map<Probe, double> latest_log_ratio_;
    Belief belief_;
    std::optional<Confirmation> confirmation_;
    std::size_t trials_ = 0;
};

}  // namespace regress
