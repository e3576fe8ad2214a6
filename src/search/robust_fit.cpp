#include "search/robust_fit.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

namespace regress::search {
namespace {

using Vector = Eigen::VectorXd;
using Cholesky = Eigen::LLT<Eigen::MatrixXd>;

// Pairs determine only differences. This faint ridge makes the levels themselves solvable.
constexpr double anchor = 1e-10;
constexpr double unknown_error = 1e3;

struct Edge {
    Eigen::Index a;
    Eigen::Index b;
    double rise;
    double scatter;
    double trust = 1;  // below one for an outlier

    [[nodiscard]] double weight() const { return trust / (scatter * scatter); }
};

Cholesky factored_laplacian(const std::vector<Edge>& edges, Eigen::Index size) {
    Eigen::MatrixXd lower = Eigen::MatrixXd::Zero(size, size);
    for (const Edge& edge : edges) {
        lower(edge.a, edge.a) += edge.weight();
        lower(edge.b, edge.b) += edge.weight();
        lower(std::max(edge.a, edge.b), std::min(edge.a, edge.b)) -= edge.weight();
    }
    lower.diagonal() *= 1 + anchor;
    return Cholesky(lower);
}

double residual(const Edge& edge, const Vector& levels) {
    return std::abs(edge.rise - levels[edge.b] + levels[edge.a]) / edge.scatter;
}

// Huber's estimate, by iteratively reweighted least squares.
Vector fit(std::vector<Edge> edges, Eigen::Index size) {
    constexpr int most_rounds = 30;
    Vector levels;
    double change = 1;
    for (int round = 0; round < most_rounds && change > 0.03; ++round) {
        Vector pulls = Vector::Zero(size);
        for (const Edge& edge : edges) {
            pulls[edge.b] += edge.weight() * edge.rise;
            pulls[edge.a] -= edge.weight() * edge.rise;
        }
        levels = factored_laplacian(edges, size).solve(pulls);
        change = 0;
        for (Edge& edge : edges) {
            const double trust = 1 / std::max(residual(edge, levels), 1.0);
            change = std::max(change, std::abs(trust / edge.trust - 1));
            edge.trust = trust;
        }
    }
    return levels;
}

// Huber's sandwich estimate of the error. Each point costs one degree of freedom.
double spread_of(const std::vector<Edge>& edges, const Vector& levels) {
    double squares = 1;
    double inside = 1 - static_cast<double>(levels.size());
    for (const Edge& edge : edges) {
        squares += std::pow(std::min(residual(edge, levels), 1.0), 2);
        inside += residual(edge, levels) <= 1 ? 1 : 0;
    }
    const double spare =
        std::max(1.0, 1 + static_cast<double>(edges.size()) - static_cast<double>(levels.size()));
    return std::sqrt(squares / spare) / std::max(inside / spare, 0.25);
}

}  // namespace

// Declared here, so that no header includes Eigen.
struct RobustFit::Solution {
    Vector levels;
    Cholesky design;           // of the pairs' Laplacian
    Eigen::MatrixXd heaviest;  // the largest weight of a pair between two points

    // Empty if a point was never measured.
    static Vector coefficients(const Contrast& contrast, const Places& places) {
        Vector sum = Vector::Zero(std::ssize(places));
        for (const PointPair points : contrast) {
            if (!places.contains(points.a) || !places.contains(points.b)) return {};
            --sum[places.at(points.a)];
            ++sum[places.at(points.b)];
        }
        return sum;
    }
};

Contrast apart_from(PointPair whole, const Contrast& parts) {
    Contrast contrast{whole};
    for (const PointPair part : parts) contrast.push_back(part.reversed());
    return contrast;
}

RobustFit::RobustFit(std::span<const PairObservation> observations, double least_scatter) {
    const auto place_of = [&](Point point) {
        return places_.try_emplace(point, places_.size()).first->second;
    };
    std::vector<Edge> edges;
    for (const PairObservation& seen : observations)
        edges.push_back({place_of(seen.points.a), place_of(seen.points.b), seen.log_ratio,
                         std::max(seen.scatter, least_scatter)});
    const Eigen::Index size = std::ssize(places_);
    Eigen::MatrixXd heaviest = Eigen::MatrixXd::Zero(size, size);
    for (const Edge& edge : edges)
        heaviest(edge.a, edge.b) = std::max(heaviest(edge.a, edge.b), edge.weight());
    solution_ =
        std::make_shared<Solution>(Solution{fit(edges, size), factored_laplacian(edges, size), heaviest});
    spread_ = spread_of(edges, solution_->levels);
}

Estimate RobustFit::of(const Contrast& contrast) const {
    const Vector terms = Solution::coefficients(contrast, places_);
    if (terms.size() == 0) return {0, unknown_error};
    return {terms.dot(solution_->levels),
            spread_ * std::sqrt(std::max(0.0, terms.dot(solution_->design.solve(terms))))};
}

double RobustFit::largest_sway(const Contrast& contrast) const {
    const Vector terms = Solution::coefficients(contrast, places_);
    if (terms.size() == 0) return 1;
    const Vector covariances = solution_->design.solve(terms);
    double largest = 0;
    for (Eigen::Index a = 0; a < terms.size(); ++a) {
        for (Eigen::Index b = 0; b < terms.size(); ++b)
            largest =
                std::max(largest, solution_->heaviest(a, b) * std::abs(covariances[b] - covariances[a]));
    }
    return largest;
}

double RobustFit::rise_of(PointPair points) const {
    if (!places_.contains(points.a) || !places_.contains(points.b)) return 0;
    return solution_->levels[places_.at(points.b)] - solution_->levels[places_.at(points.a)];
}

Contrast RobustFit::flattest(const Contrast& contrast) const {
    const Vector terms = Solution::coefficients(contrast, places_);
    if (terms.size() == 0) return contrast;
    std::vector<Point> from;
    std::vector<Point> to;
    for (const auto& [point, place] : places_) {
        std::vector<Point>& side = terms[place] < 0 ? from : to;
        side.insert(side.end(), static_cast<std::size_t>(std::abs(terms[place])), point);
    }
    const auto level = [&](Point point) { return solution_->levels[places_.at(point)]; };
    std::ranges::stable_sort(from, {}, level);
    std::ranges::stable_sort(to, {}, level);
    Contrast flat;
    for (std::size_t i = 0; i < from.size(); ++i) flat.push_back({from[i], to[i]});
    return flat;
}

PointPair RobustFit::most_telling(const Contrast& contrast) const {
    const Vector covariances = solution_->design.solve(Solution::coefficients(contrast, places_));
    return std::ranges::max(contrast, {}, [&](PointPair points) {
        return std::abs(covariances[places_.at(points.b)] - covariances[places_.at(points.a)]);
    });
}

}  // namespace regress::search
