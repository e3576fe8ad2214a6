#pragma once

#include <cstddef>
#include <vector>

namespace regress {

using Node = std::size_t;

// A history with parents before children. The first node is the good end and the last the bad one;
// the bad end descends from every node, and every node but the good end is a suspect.
class Graph {
public:
    // The parents of each node, its first parent first.
    explicit Graph(std::vector<std::vector<Node>> parents);

    // A straight line of `size` nodes.
    static Graph chain(std::size_t size);

    static constexpr Node good = 0;
    [[nodiscard]] Node bad() const { return parents_.size() - 1; }
    [[nodiscard]] std::size_t size() const { return parents_.size(); }
    [[nodiscard]] const std::vector<Node>& parents(Node node) const { return parents_[node]; }

    // For each node, whether `tip` holds its change: whether it is `tip` or an ancestor.
    [[nodiscard]] std::vector<bool> held_by(Node tip) const;

    // For each of the members, how many members it holds. They come in order, and no path between two of
    // them leaves the group.
    [[nodiscard]] std::vector<std::size_t> members_held(const std::vector<Node>& members) const;

private:
    std::vector<std::vector<Node>> parents_;
};

}  // namespace regress
