#include "search/belief.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

namespace regress {
namespace {

// The ends' change is roughly known, and the culprit may be only part of it.
constexpr std::array step_multiples{0.3, 0.45, 0.6, 0.75, 0.9, 1.05, 1.25, 1.6};

// Huber's loss. Being convex, it never reads a larger value as evidence for a smaller step,
// and an outlier's say is bounded.
double misfit(double residual, double noise) {
    constexpr double knee = 0.7;
    constexpr double slope = 0.5;  // shallow, since real noise has far heavier tails
    const double size = std::abs(residual) / (noise * knee);
    return slope * (size < 1 ? size * size / 2 : size - 0.5);
}

}  // namespace

Belief::Belief(const Graph& graph, std::vector<Node> built, double effect) : built_(std::move(built)) {
    for (const double multiple : step_multiples) steps_.push_back(multiple * effect);

    std::vector<std::vector<bool>> held;
    held.reserve(built_.size());
    for (const Node node : built_) held.push_back(graph.held_by(node));

    std::map<std::vector<bool>, std::vector<Node>> by_holders;
    std::vector<bool> holders(built_.size());
    for (Node suspect = 1; suspect < graph.size(); ++suspect) {
        for (std::size_t i = 0; i < built_.size(); ++i) holders[i] = held[i][suspect];
        by_holders[holders].push_back(suspect);
    }
    for (auto& [held_by, nodes] : by_holders) {
        const double log_prior = std::log(static_cast<double>(nodes.size()));
        hypotheses_.push_back({held_by, std::vector<double>(steps_.size(), log_prior)});
        groups_.push_back({std::move(nodes)});
    }
    normalise();
}

std::size_t Belief::place_of(Node node) const {
    return std::ranges::find(built_, node) - built_.begin();
}

void Belief::observe(const Observation& observation) {
    const std::size_t a = place_of(observation.probe.a);
    const std::size_t b = place_of(observation.probe.b);
    for (Hypotheses& group : hypotheses_) {
        const int sign = static_cast<int>(group.held_by[b]) - static_cast<int>(group.held_by[a]);
        for (std::size_t i = 0; i < steps_.size(); ++i) {
            group.log_weight[i] -= misfit(observation.log_ratio - sign * steps_[i], observation.noise);
        }
    }
    normalise();
}

void Belief::normalise() {
    double highest = -std::numeric_limits<double>::infinity();
    for (const Hypotheses& group : hypotheses_)
        highest = std::max(highest, std::ranges::max(group.log_weight));
    double total = 0;
    for (std::size_t i = 0; i < groups_.size(); ++i) {
        groups_[i].probability = 0;
        for (double& log_weight : hypotheses_[i].log_weight) {
            log_weight -= highest;
            groups_[i].probability += std::exp(log_weight);
        }
        total += groups_[i].probability;
    }
    for (Group& group : groups_) group.probability /= total;
}

const Group& Belief::likeliest() const {
    return *std::ranges::max_element(groups_, {}, &Group::probability);
}

double Belief::probability_around(Node suspect) const {
    for (const Group& group : groups_) {
        if (std::ranges::binary_search(group.nodes, suspect)) return group.probability;
    }
    return 0;
}

Probe Belief::best_probe() const {
    Probe best;
    double best_variance = -1;
    for (std::size_t b = 1; b < built_.size(); ++b) {
        for (std::size_t a = 0; a < b; ++a) {
            double mean = 0;
            double mean_square = 0;
            for (std::size_t i = 0; i < groups_.size(); ++i) {
                const std::vector<bool>& held_by = hypotheses_[i].held_by;
                const int sign = static_cast<int>(held_by[b]) - static_cast<int>(held_by[a]);
                mean += groups_[i].probability * sign;
                mean_square += groups_[i].probability * sign * sign;
            }
            if (const double variance = mean_square - mean * mean; variance > best_variance) {
                best_variance = variance;
                best = {std::min(built_[a], built_[b]), std::max(built_[a], built_[b])};
            }
        }
    }
    return best;
}

}  // namespace regress
