#include "search/graph.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace regress::search {

Graph::Graph(std::vector<std::vector<Node>> parents) : parents_(std::move(parents)) {
    for (Node node = 0; node < size(); ++node) {
        if (std::ranges::any_of(parents_[node], [&](Node parent) { return parent >= node; })) {
            throw std::invalid_argument("a history lists parents before their children");
        }
    }
}

Graph Graph::chain(std::size_t size) {
    std::vector<std::vector<Node>> parents(size);
    for (Node node = 1; node < size; ++node) parents[node] = {node - 1};
    return Graph(std::move(parents));
}

std::vector<bool> Graph::held_by(Node tip) const {
    std::vector<bool> held(size());
    mark_held(tip, held);
    return held;
}

std::vector<Node> Graph::mark_held(Node tip, std::vector<bool>& held) const {
    std::vector<Node> found;
    const auto reach = [&](Node node) {
        if (!held[node]) found.push_back(node);
        held[node] = true;
    };
    reach(tip);
    for (std::size_t next = 0; next < found.size();) std::ranges::for_each(parents_[found[next++]], reach);
    return found;
}

std::optional<Node> Graph::merge_base(Node a, Node b) const {
    const std::vector<bool> by_a = held_by(a);
    const std::vector<bool> by_b = held_by(b);
    for (Node node = std::min(a, b) + 1; node-- > 0;) {
        if (by_a[node] && by_b[node]) return node;
    }
    return std::nullopt;
}

std::vector<Node> Graph::nodes_between(Node from, Node to) const {
    std::vector<bool> descends(size());
    const auto leads_there = [&](Node parent) -> bool { return descends[parent]; };
    descends[from] = true;
    for (Node node = from + 1; node <= to; ++node)
        descends[node] = std::ranges::any_of(parents_[node], leads_there);
    if (!descends[to]) throw std::invalid_argument("a path leads to a descendant");

    std::vector<Node> nodes{to};
    while (nodes.back() != from) nodes.push_back(*std::ranges::find_if(parents_[nodes.back()], leads_there));
    std::ranges::reverse(nodes);
    return nodes;
}

}  // namespace regress::search
