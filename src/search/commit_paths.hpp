// A history as paths to search: the first-parent path first, and behind each merge, its branch. Along a path
// the changes add up exactly, whatever the merges did, and first-parent commits are the likeliest to build.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "search/graph.hpp"
#include "search/oracle.hpp"

namespace regress::search {

enum class Branches : std::uint8_t { enter, stay_outside };

class CommitPaths : public SubPaths {
public:
    // The nodes are the points from `first` on.
    CommitPaths(Graph graph, Branches branches, Point first = 0);

    [[nodiscard]] const Graph& graph() const { return graph_; }
    [[nodiscard]] Point point_of(Node node) const { return first_ + node; }
    [[nodiscard]] Node node_of(Point point) const { return point - first_; }

    // Paths that are drawn from now on give these nodes these chances, which add up to less than one. What is
    // left is spread over all nodes.
    void favour(const std::map<Node, double>& chances);

    // The same with nearly all of the chance, in equal parts.
    void favour(const std::vector<Node>& nodes);

    // Where A is no ancestor of B, it goes back to their merge base first. They have one.
    [[nodiscard]] Path path(PointPair ends) const;

    // Whether B is an ancestor of A.
    [[nodiscard]] bool goes_back(PointPair points) const;

    // What B holds and A lacks, oldest first, less the same for each of `apart`. Going back, A and B swap.
    [[nodiscard]] std::vector<Point> between(PointPair points, std::span<const PointPair> apart = {}) const;

    std::vector<Path> inside(Segment segment, Oracle& oracle) override;

private:
    [[nodiscard]] std::vector<Node> nodes_between(Node from, Node to) const;
    [[nodiscard]] bool lies_between(Node node, Node from, Node to) const;
    [[nodiscard]] Path forward(Node from, Node to) const;
    [[nodiscard]] std::vector<Path> branches(Node before, Node merge) const;

    Graph graph_;
    Branches branches_;
    Point first_;
    std::map<Node, double> extra_weights_;
    std::optional<Node> favourite_;  // so likely that paths lead through it
};

}  // namespace regress::search
