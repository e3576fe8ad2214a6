#include "search/levels.hpp"

#include <algorithm>
#include <cmath>

namespace regress {

std::map<Node, double> fit_levels(const std::vector<Observation>& observations) {
    std::map<Node, double> levels{{Graph::good, 0}};
    struct Link {
        const double* from;
        double rise;
        double noise;
    };
    std::map<Node, std::vector<Link>> links;
    for (const auto& [probe, log_ratio, noise] : observations) {
        links[probe.b].push_back({&levels[probe.a], log_ratio, noise});
        links[probe.a].push_back({&levels[probe.b], -log_ratio, noise});
    }

    // Each node in turn moves to the mean that its pairs suggest, with outliers weighed down.
    constexpr int most_sweeps = 2000;
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
        double largest_move = 0;
        for (const auto& [node, own_links] : links) {
            double& level = levels[node];
            double pull = 0;
            double weights = 0;
            for (const Link& link : own_links) {
                const double residual = *link.from + link.rise - level;
                const double weight = 1 / std::max(std::abs(residual), link.noise);
                pull += weight * residual;
                weights += weight;
            }
            level += pull / weights;
            largest_move = std::max(largest_move, std::abs(pull / weights));
        }
        if (largest_move < 1e-8) break;
    }
    const double origin = levels[Graph::good];
    for (auto& [node, level] : levels) level -= origin;
    return levels;
}

}  // namespace regress
