#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace regress::search {

using Node = std::size_t;

// A history, with parents before children. A node holds its own change and those of its ancestors.
// No question here takes longer than one pass over the nodes.
class Graph {
public:
    // The parents of each node, its first parent first.
    explicit Graph(std::vector<std::vector<Node>> parents);

    // A straight path of `size` nodes.
    static Graph chain(std::size_t size);

    [[nodiscard]] std::size_t size() const { return parents_.size(); }
    [[nodiscard]] const std::vector<Node>& parents(Node node) const { return parents_[node]; }

    // For each node, whether `tip` holds it.
    [[nodiscard]] std::vector<bool> held_by(Node tip) const;

    // Marks what `tip` holds, and gives the nodes that were not marked before.
    std::vector<Node> mark_held(Node tip, std::vector<bool>& held) const;

    // A newest node that both hold.
    [[nodiscard]] std::optional<Node> merge_base(Node a, Node b) const;

    // The nodes from `from` to its descendant `to`, by first parents wherever those descend from `from`.
    [[nodiscard]] std::vector<Node> nodes_between(Node from, Node to) const;

private:
    std::vector<std::vector<Node>> parents_;
};

}  // namespace regress::search
