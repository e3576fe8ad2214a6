#include "search/levels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace regress {
namespace {

using Vector = std::vector<double>;
using Matrix = std::vector<Vector>;

// Pairs fix only differences. This faint pull towards zero makes the levels themselves solvable.
constexpr double anchor = 1e-10;
constexpr double unknown_error = 1e3;

struct Link {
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

Matrix factored_laplacian(const std::vector<Link>& links, std::size_t size) {
    Matrix lower(size, Vector(size));
    for (const Link& link : links) {
        lower[link.a][link.a] += link.weight();
        lower[link.b][link.b] += link.weight();
        lower[std::max(link.a, link.b)][std::min(link.a, link.b)] -= link.weight();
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

double residual(const Link& link, const Vector& levels) {
    return std::abs(link.rise - levels[link.b] + levels[link.a]) / link.scatter;
}

// Huber's estimate, by least squares that are weighed again and again.
Vector fit(std::vector<Link> links, std::size_t size) {
    constexpr int most_rounds = 30;
    Vector levels(size);
    double change = 1;
    for (int round = 0; round < most_rounds && change > 0.03; ++round) {
        Vector pulls(size);
        for (const Link& link : links) {
            pulls[link.b] += link.weight() * link.rise;
            pulls[link.a] -= link.weight() * link.rise;
        }
        levels = solve(factored_laplacian(links, size), pulls);
        change = 0;
        for (Link& link : links) {
            const double trust = 1 / std::max(residual(link, levels), 1.0);
            change = std::max(change, std::abs(trust / link.trust - 1));
            link.trust = trust;
        }
    }
    return levels;
}

// Huber's sandwich. A point with one pair fits it exactly, so each point discounts a pair.
double spread_of(const std::vector<Link>& links, const Vector& levels) {
    double squares = 1;
    double inside = 1 - static_cast<double>(levels.size());
    for (const Link& link : links) {
        squares += std::pow(std::min(residual(link, levels), 1.0), 2);
        inside += residual(link, levels) <= 1 ? 1 : 0;
    }
    const double spare =
        std::max(1.0, 1 + static_cast<double>(links.size()) - static_cast<double>(levels.size()));
    return std::sqrt(squares / spare) / std::max(inside / spare, 0.25);
}

}  // namespace

Contrast apart_from(Probe whole, const Contrast& parts) {
    Contrast contrast{whole};
    for (const Probe part : parts) contrast.push_back(part.reversed());
    return contrast;
}

Levels::Levels(std::span<const Observation> observations, double least_scatter) {
    const auto place_of = [&](Point point) {
        return places_.try_emplace(point, places_.size()).first->second;
    };
    std::vector<Link> links;
    for (const Observation& seen : observations)
        links.push_back({place_of(seen.probe.a), place_of(seen.probe.b), seen.log_ratio,
                         std::max(seen.scatter, least_scatter)});
    design_ = factored_laplacian(links, places_.size());
    levels_ = fit(links, places_.size());
    spread_ = spread_of(links, levels_);
}

Vector Levels::coefficients(const Contrast& contrast) const {
    Vector sum(places_.size());
    for (const Probe probe : contrast) {
        if (!places_.contains(probe.a) || !places_.contains(probe.b)) return {};
        --sum[places_.at(probe.a)];
        ++sum[places_.at(probe.b)];
    }
    return sum;
}

Estimate Levels::of(const Contrast& contrast) const {
    const Vector terms = coefficients(contrast);
    if (terms.empty()) return {0, unknown_error};
    return {dot(terms, levels_), spread_ * std::sqrt(std::max(0.0, dot(terms, solve(design_, terms))))};
}

double Levels::rise_of(Probe probe) const {
    if (!places_.contains(probe.a) || !places_.contains(probe.b)) return 0;
    return levels_[places_.at(probe.b)] - levels_[places_.at(probe.a)];
}

Contrast Levels::flattest(const Contrast& contrast) const {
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

Probe Levels::most_telling(const Contrast& contrast) const {
    const Vector covariances = solve(design_, coefficients(contrast));
    return std::ranges::max(contrast, {}, [&](Probe probe) {
        return std::abs(covariances.at(places_.at(probe.b)) - covariances.at(places_.at(probe.a)));
    });
}

}  // namespace regress
