#include "search/robust_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace regress {
namespace {

using Vector = std::vector<double>;
using Matrix = std::vector<Vector>;

// Pairs determine only differences. This faint ridge makes the levels themselves solvable.
constexpr double anchor = 1e-10;
constexpr double unknown_error = 1e3;

struct Edge {
    std::size_t a;
    std::size_t b;
    double rise;
    double scatter;
    double trust = 1;  // below one for an outlier

    [[nodiscard]] double weight() const { return trust / (scatter * scatter); }
};

double dot(const Vector& left, const Vector& right) {
    return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

Matrix factored_laplacian(const std::vector<Edge>& edges, std::size_t size) {
    Matrix lower(size, Vector(size));
    for (const Edge& edge : edges) {
        lower[edge.a][edge.a] += edge.weight();
        lower[edge.b][edge.b] += edge.weight();
        lower[std::max(edge.a, edge.b)][std::min(edge.a, edge.b)] -= edge.weight();
    }
    for (std::size_t row = 0; row < size; ++row) lower[row][row] *= 1 + anchor;
    for (std::size_t row = 0; row < size; ++row) {
        for (std::size_t column = 0; column <= row; ++column) {
            double sum = lower[row][column];
            for (std::size_t k = 0; k < column; ++k) sum -= lower[row][k] * lower[column][k];
            lower[row][column] = row == column ? std::sqrt(sum) : sum / lower[column][column];
        }
    }
    return lower;
}

Vector solve(const Matrix& lower, Vector x) {
    for (std::size_t row = 0; row < x.size(); ++row) {
        for (std::size_t k = 0; k < row; ++k) x[row] -= lower[row][k] * x[k];
        x[row] /= lower[row][row];
    }
    for (std::size_t row = x.size(); row-- > 0;) {
        for (std::size_t k = row + 1; k < x.size(); ++k) x[row] -= lower[k][row] * x[k];
        x[row] /= lower[row][row];
    }
    return x;
}

double residual(const Edge& edge, const Vector& levels) {
    return std::abs(edge.rise - levels[edge.b] + levels[edge.a]) / edge.scatter;
}

// Huber's estimate, by iteratively reweighted least squares.
Vector fit(std::vector<Edge> edges, std::size_t size) {
    constexpr int most_rounds = 30;
    Vector levels(size);
    double change = 1;
    for (int round = 0; round < most_rounds && change > 0.03; ++round) {
        Vector pulls(size);
        for (const Edge& edge : edges) {
            pulls[edge.b] += edge.weight() * edge.rise;
            pulls[edge.a] -= edge.weight() * edge.rise;
        }
        levels = solve(factored_laplacian(edges, size), pulls);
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
    design_ = factored_laplacian(edges, places_.size());
    levels_ = fit(edges, places_.size());
    spread_ = spread_of(edges, levels_);
}

Vector RobustFit::coefficients(const Contrast& contrast) const {
    Vector sum(places_.size());
    for (const PointPair points : contrast) {
        if (!places_.contains(points.a) || !places_.contains(points.b)) return {};
        --sum[places_.at(points.a)];
        ++sum[places_.at(points.b)];
    }
    return sum;
}

Estimate RobustFit::of(const Contrast& contrast) const {
    const Vector terms = coefficients(contrast);
    if (terms.empty()) return {0, unknown_error};
    return {dot(terms, levels_), spread_ * std::sqrt(std::max(0.0, dot(terms, solve(design_, terms))))};
}

double RobustFit::rise_of(PointPair points) const {
    if (!places_.contains(points.a) || !places_.contains(points.b)) return 0;
    return levels_[places_.at(points.b)] - levels_[places_.at(points.a)];
}

Contrast RobustFit::flattest(const Contrast& contrast) const {
    const Vector terms = coefficients(contrast);
    if (terms.empty()) return contrast;
    std::vector<Point> from;
    std::vector<Point> to;
    for (const auto& [point, place] : places_) {
        std::vector<Point>& side = terms[place] < 0 ? from : to;
        side.insert(side.end(), static_cast<std::size_t>(std::abs(terms[place])), point);
    }
    const auto level = [&](Point point) { return levels_[places_.at(point)]; };
    std::ranges::stable_sort(from, {}, level);
    std::ranges::stable_sort(to, {}, level);
    Contrast flat;
    for (std::size_t i = 0; i < from.size(); ++i) flat.push_back({from[i], to[i]});
    return flat;
}

PointPair RobustFit::most_telling(const Contrast& contrast) const {
    const Vector covariances = solve(design_, coefficients(contrast));
    return std::ranges::max(contrast, {}, [&](PointPair points) {
        return std::abs(covariances.at(places_.at(points.b)) - covariances.at(places_.at(points.a)));
    });
}

}  // namespace regress
