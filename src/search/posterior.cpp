#include "search/posterior.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace regress::search {
namespace {

// Huber's loss, as the negative log likelihood. Being convex, it never reads a larger value as evidence for a
// smaller step, and an outlier's influence is bounded.
double misfit(double residual, double noise) {
    constexpr double knee = 0.7;
    constexpr double slope = 0.5;  // shallow, since real noise has far heavier tails
    const double size = std::abs(residual) / (noise * knee);
    return slope * (size < 1 ? size * size / 2 : size - 0.5);
}

}  // namespace

Posterior::Posterior(const std::vector<double>& weights, double size) : size_(size) {
    for (const double weight : weights) log_weights_.emplace_back().fill(std::log(weight));
}

void Posterior::observe(std::size_t first, std::size_t end, double log_ratio, double noise) {
    // No single pair may be decisive, however quiet the machine.
    noise = std::max(noise, size_ / 5);
    for (std::size_t i = 0; i < multiples.size(); ++i) {
        const double gain = misfit(log_ratio, noise) - misfit(log_ratio - multiples.at(i) * size_, noise);
        for (std::size_t segment = first; segment < end; ++segment) log_weights_[segment].at(i) += gain;
    }
}

std::vector<double> Posterior::probabilities() const {
    double highest = -std::numeric_limits<double>::infinity();
    for (const auto& own : log_weights_) highest = std::max(highest, std::ranges::max(own));
    std::vector<double> chances;
    double total = 0;
    for (const auto& own : log_weights_) {
        double& chance = chances.emplace_back();
        for (const double log_weight : own) chance += std::exp(log_weight - highest);
        total += chance;
    }
    for (double& chance : chances) chance /= total;
    return chances;
}

}  // namespace regress::search
