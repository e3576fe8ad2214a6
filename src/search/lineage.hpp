// A history as lines to search: the main line first, and behind each merge, its branch. Along a line the
// changes add up exactly, whatever the merges did, and a main line's commits are the likeliest to build.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "search/graph.hpp"
#include "search/lab.hpp"

namespace regress {

enum class Branches : std::uint8_t { enter, stay_outside };

class Lineage : public Terrain {
public:
    // The nodes are the points from `first` on.
    Lineage(Graph graph, Branches branches, Point first = 0);

    [[nodiscard]] const Graph& graph() const { return graph_; }
    [[nodiscard]] Point point_of(Node node) const { return first_ + node; }
    [[nodiscard]] Node node_of(Point point) const { return point - first_; }

    // Lines that are drawn from now on suspect these nodes first.
    void favour(const std::vector<Node>& nodes);

    // Where A is no ancestor of B, it goes back to their merge base first. They have one.
    [[nodiscard]] Line line(Probe ends) const;

    // Whether B is an ancestor of A.
    [[nodiscard]] bool goes_back(Probe probe) const;

    // What B holds and A lacks, oldest first, less the same for each of `apart`. Going back, A and B swap.
    [[nodiscard]] std::vector<Point> between(Probe probe, std::span<const Probe> apart = {}) const;

    std::vector<Line> inside(std::span<const Stop> stretch, Lab& lab) override;

private:
    [[nodiscard]] std::vector<Node> path(Node from, Node to) const;
    [[nodiscard]] Line forward(Node from, Node to) const;
    [[nodiscard]] std::vector<Line> branches(Node before, Node merge) const;

    Graph graph_;
    Branches branches_;
    Point first_;
    std::vector<bool> favoured_;
};

}  // namespace regress
